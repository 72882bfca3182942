"""Prints how well `voiceanon` hides who is talking, and how many of the words it keeps."""

import argparse
import os
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

import numpy as np
from resemblyzer import VoiceEncoder, preprocess_wav

from tools.evaluation import measures
from tools.evaluation.element import run_on_speech
from tools.evaluation.identity import (
    Embeddings,
    Speakers,
    adapted_error,
    pooled_error,
    single_error,
)
from tools.evaluation.listener import Listener, add_listener_options
from tools.evaluation.scenes import RATE, SPEECH_RMS, Signal, at_rms, read
from tools.evaluation.tables import percent, print_header, print_row
from tools.manifest import read_table

SYSTEMS = [
    "identity",
    "voiceanon method=chorus",
    "voiceanon method=mcadams",
    "voiceanon",
    "speechprivacy mode=anonymise",
]
# Each of the attacker's own utterances is anonymised this often, to show it what the voice varies.
DRAWS = 2
MOST_PER_SPEAKER = 4
LONGEST_S = 6


def known_speech(folder: Path) -> tuple[list[Signal], Speakers]:
    """The training set's LibriSpeech talkers. Common Voice must not serve to identify anyone."""
    rows = [row for row in read_table(folder / "segments.tsv") if row["speaker"].startswith("ls")]
    files = {name: read(folder / name) for name in {row["path"] for row in rows}}
    clips, speakers = [], []
    taken: Counter[str] = Counter()
    for row in rows:
        taken[row["speaker"]] += 1
        if taken[row["speaker"]] <= MOST_PER_SPEAKER:
            span = slice(int(float(row["start"]) * RATE), int(float(row["end"]) * RATE))
            clips.append(at_rms(files[row["path"]][span][: LONGEST_S * RATE], SPEECH_RMS))
            speakers.append(row["speaker"])
    return clips * DRAWS, np.array(speakers * DRAWS)


def embed(encoder: VoiceEncoder, clips: Iterable[Signal]) -> Embeddings:
    prepared = (preprocess_wav(at_rms(clip, SPEECH_RMS).astype(np.float32)) for clip in clips)
    return np.stack([encoder.embed_utterance(clip) for clip in prepared]).astype(np.float64)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="folder with dev/speech/ and train/speech/")
    parser.add_argument("--element", action="append", help="with properties, as gst-launch")
    add_listener_options(parser)
    arguments = parser.parse_args()

    folder = arguments.corpus / "dev/speech"
    rows = sorted(read_table(folder / "manifest.tsv"), key=lambda row: row["path"])
    clips = [at_rms(read(folder / row["path"]), SPEECH_RMS) for row in rows]
    speakers = np.array([row["speaker"] for row in rows])
    known_clips, known_speakers = known_speech(arguments.corpus / "train/speech")
    listened = slice(None, None, max(1, len(rows) // arguments.utterances))
    transcripts = [row["transcript"] for row in rows[listened]]
    listener = Listener.from_options(arguments)
    # Resemblyzer's package holds its weights in a format older than PyTorch's default accepts.
    os.environ["TORCH_FORCE_NO_WEIGHTS_ONLY_LOAD"] = "1"
    encoder = VoiceEncoder("cpu", verbose=False)
    original = embed(encoder, clips)

    print_header(
        "EER: one / all others enrolled", "Ignorant", "Lazy", "Adapted", "Words heard", "WER"
    )
    for system in arguments.element or SYSTEMS:
        outputs = [run_on_speech(system, clip) for clip in clips]
        heard = embed(encoder, outputs)
        known = embed(encoder, (run_on_speech(system, clip) for clip in known_clips))
        rates = [
            (
                error(original, heard, speakers),
                error(heard, heard, speakers),
                adapted_error(error, known, known_speakers, heard, speakers),
            )
            for error in (single_error, pooled_error)
        ]
        cells = [" / ".join(map(percent, pair)) for pair in zip(*rates, strict=True)]
        if listener is not None:
            texts = [listener(output) for output in outputs[listened]]
            cells.append(percent(measures.words_heard(transcripts, texts)))
            cells.append(percent(measures.word_error_rate(transcripts, texts)))
        print_row(f"`{system}`", *cells)


if __name__ == "__main__":
    main()
