"""What an attacker trains on: other talkers, over the site's own ambiences."""

from pathlib import Path

import numpy as np
import soundfile

from tools.evaluation.scenes import RATE, SPEECH_RMS, Scene, Signal, at_rms
from tools.manifest import read_table

TALKER_FILES = 12


def other_talkers(folder: Path) -> list[Signal]:
    """LibriSpeech talkers from the training set, who are none of those attacked."""
    rows = [r for r in read_table(folder / "segments.tsv") if r["path"].startswith("ls100")]
    files = sorted({row["path"] for row in rows})[:TALKER_FILES]
    decoded = {name: soundfile.read(folder / name)[0] for name in files}
    return [
        decoded[row["path"]][int(float(row["start"]) * RATE) : int(float(row["end"]) * RATE)]
        for row in rows
        if row["path"] in decoded
    ]


def over_ambience(
    speech: Signal, snr_db: float, ambiences: list[Signal], rng: np.random.Generator
) -> Scene:
    ambience = ambiences[rng.integers(len(ambiences))]
    ambience = np.resize(np.roll(ambience, rng.integers(len(ambience))), len(speech))
    return Scene(speech, at_rms(ambience, SPEECH_RMS * 10 ** (-snr_db / 20)))
