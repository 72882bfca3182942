"""Prints the intelligibility that `revmask` and the chorus leave, as Örnberg measured it."""

import argparse
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from pystoi import stoi
from scipy.signal import istft, stft

from tools.evaluation import measures
from tools.evaluation.element import run_on_speech
from tools.evaluation.listener import Listener, add_listener_options
from tools.evaluation.scenes import RATE, SPEECH_RMS, Scenes, Signal, at_rms, read
from tools.evaluation.tables import percent, print_header, print_row

CHORUS_RATIOS = (3 / 5, 17 / 10, 11 / 5)
CHORUS_FRAME = 32 * RATE // 1000
THESIS_FRAMES_MS = (500, 1000, 2000)
DEFAULT_FRAME_MS = 160


def _moved_bins(speech: Signal, target_of: Callable[[Signal, float], Signal]) -> Signal:
    """The thesis's chorus read to the letter: bins move, and their phases stay as they are."""
    spectra = stft(speech, nperseg=CHORUS_FRAME)[2]
    moved = np.zeros_like(spectra)
    for ratio in CHORUS_RATIOS:
        targets = np.round(target_of(np.arange(len(spectra), dtype=float), ratio)).astype(int)
        within = (targets >= 0) & (targets < len(spectra))
        np.add.at(moved, targets[within], spectra[within])
    return np.asarray(istft(moved, nperseg=CHORUS_FRAME)[1][: len(speech)])


def scaled_bins(speech: Signal) -> Signal:
    return _moved_bins(speech, lambda bins, ratio: bins * ratio)


def translated_bins(speech: Signal) -> Signal:
    """By as much as takes a fundamental of 150 Hz to each ratio of itself."""
    return _moved_bins(speech, lambda bins, ratio: bins + (ratio - 1) * 150 * CHORUS_FRAME / RATE)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="folder with speech/")
    add_listener_options(parser)
    arguments = parser.parse_args()
    rows = Scenes(arguments.corpus, arguments.utterances).utterances
    clips = [at_rms(read(arguments.corpus / "speech" / row["path"]), SPEECH_RMS) for row in rows]
    listener = Listener.from_options(arguments)

    def heard(outputs: list[Signal]) -> str:
        if listener is None:
            return "-"
        texts = [listener(output) for output in outputs]
        return percent(measures.words_heard([row["transcript"] for row in rows], texts))

    def report(name: str, turns: list[tuple[Callable[[Signal], Signal], int]]) -> None:
        """The clips take turns among the systems, each with its frame in ms, or 0 for none."""
        chosen = [turns[index % len(turns)] for index in range(len(clips))]
        outputs = [system(clip) for clip, (system, _) in zip(clips, chosen, strict=True)]
        scores = [
            np.mean([stoi(x, y, RATE, extended) for x, y in zip(clips, outputs, strict=True)])
            for extended in (False, True)
        ]
        undone = [
            run_on_speech(f"revmask method=reverse frame-ms={frame_ms}", output)
            for output, (_, frame_ms) in zip(outputs, chosen, strict=True)
            if frame_ms
        ]
        cells = [f"{score:.2f}" for score in scores]
        print_row(name, *cells, heard(outputs), heard(undone) if undone else "-")

    print_header("Masker", "STOI", "ESTOI", "Words heard", "After reversing again")
    report("Unprocessed", [(np.copy, 0)])
    report("`voiceanon method=chorus`", [(partial(run_on_speech, "voiceanon method=chorus"), 0)])
    report("Bins scaled", [(scaled_bins, 0)])
    report("Bins translated", [(translated_bins, 0)])
    for properties, frames_ms in (
        ("method=phaseless", THESIS_FRAMES_MS),
        ("method=phaseless reverb-ms=400", THESIS_FRAMES_MS),
        ("method=reverse", (DEFAULT_FRAME_MS,)),
        ("method=scramble", (DEFAULT_FRAME_MS,)),
        ("method=murmur", (DEFAULT_FRAME_MS,)),
    ):
        line = f"revmask {properties}"
        turns = [(partial(run_on_speech, f"{line} frame-ms={ms}"), ms) for ms in frames_ms]
        report(f"`{line}`, {', '.join(map(str, frames_ms))} ms", list(turns))


if __name__ == "__main__":
    main()
