"""The training recordings, decoded and grouped for sampling."""

from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import soundfile
import soxr

from tools.manifest import read_table
from tools.training.features import RATE, Samples

SHORTEST_CLIP = RATE // 20
LONGEST_ROOM = RATE // 2


@dataclass
class Corpus:
    speech: list[Samples]
    sounds: dict[str, list[Samples]]
    """By class, as `events/glass`."""
    rooms: list[Samples]

    def add(self, other: "Corpus") -> None:
        self.speech += other.speech
        self.rooms += other.rooms
        for name, clips in other.sounds.items():
            self.sounds.setdefault(name, []).extend(clips)


def _decode(path: Path) -> Samples:
    samples, rate = soundfile.read(path, dtype="float32")
    decoded: Samples = samples if rate == RATE else soxr.resample(samples, rate, RATE)
    return decoded


def _class_of(path: str) -> str:
    """A class is one file, which may go on in a second, or a folder of files."""
    return "/".join(path.split("/")[:2]).removesuffix(".opus").removesuffix("_2")


def _clips(folder: Path, spans: list[tuple[str, float, float]]) -> dict[str, list[Samples]]:
    names = list({name for name, _, _ in spans})
    with ThreadPoolExecutor() as threads:
        files = dict(zip(names, threads.map(_decode, (folder / n for n in names)), strict=True))
    by_class = defaultdict(list)
    for name, start_s, end_s in spans:
        clip = files[name][int(start_s * RATE) : int(end_s * RATE)]
        if len(clip) >= SHORTEST_CLIP and clip.any():
            by_class[_class_of(name)].append(clip)
    return dict(by_class)


def load_corpus(folder: Path) -> Corpus:
    utterances = [
        (row["path"], float(row["start"]), float(row["end"]))
        for row in read_table(folder / "speech/segments.tsv")
    ]
    sounds = [
        (row["path"], float(row["start_s"]), float(row["start_s"]) + float(row["seconds"]))
        for row in read_table(folder / "sounds/credits.tsv")
    ]
    rooms = [_decode(path) for path in sorted((folder / "rooms/mono").glob("*.flac"))]
    return Corpus(
        speech=[clip for group in _clips(folder / "speech", utterances).values() for clip in group],
        sounds=_clips(folder / "sounds", sounds),
        rooms=[room[max(0, int(np.abs(room).argmax()) - 8) :][:LONGEST_ROOM] for room in rooms],
    )
