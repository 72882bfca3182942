"""Every element and method by format and length, and many streams on one core."""

import subprocess
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from itertools import product
from pathlib import Path

import numpy as np

from tools.evaluation.element import COMPOSED
from tools.evaluation.peers import Silero
from tools.evaluation.scenes import RATE, Signal
from tools.evaluation.tables import print_header, print_row, two_digits
from tools.evaluation.timing import (
    FORMATS,
    best_of_turns,
    call_cpu_s,
    continuous_speech,
    format_name,
    microphones,
    write_raw,
)

LOOP_S = 30
FORMAT_S = 10
HOUR_S = 3600
ALL_STREAMS_S = 600
ANY_CHANNELS = [
    *(f"speechprivacy mode={mode}" for mode in ("remove", "mask", "anonymise", "mute")),
    COMPOSED,
    *(f"vad method={method}" for method in ("neural", "variance")),
    *(f"revmask method={method}" for method in ("murmur", "scramble", "reverse", "phaseless")),
    *(f"voiceanon method={method}" for method in ("resynth", "chorus", "mcadams")),
    "icasep method=mask",
]
SEVERAL_CHANNELS = [
    f"icasep method={method}" for method in ("iva", "fastica", "jade", "kernel", "adaptive")
]


@dataclass(frozen=True)
class Source:
    path: Path
    rate: int
    channels: int

    @staticmethod
    def make(folder: Path, rate: int, channels: int, speech: bool) -> "Source":
        path = folder / f"{rate}-{channels}-{speech}.raw"
        if not path.exists():
            write_raw(path, microphones(LOOP_S, rate, channels, speech))
        return Source(path, rate, channels)

    def times_s(self, line: str, seconds: float, *options: str) -> Signal:
        """CPU until the first stream's first output, until the last one's, after that, and of the
        last one's end."""
        format_options = f"--rate={self.rate}", f"--channels={self.channels}"
        command = ["stream_host", line, str(self.path), *format_options, f"--seconds={seconds}"]
        printed = subprocess.run([*command, *options], check=True, stdout=subprocess.PIPE).stdout
        return np.array(printed.split(), float)

    def _less_identity(self, turns: int, line: str, seconds: float, *options: str) -> Signal:
        pair = line, "identity"
        runs = [[self.times_s(each, seconds, *options) for each in pair] for _ in range(turns)]
        ours, plumbing = np.min(runs, 0)
        return np.asarray(ours - plumbing)

    def running_s(self, line: str, seconds: int, *options: str, turns: int = 2) -> float:
        return float(self._less_identity(turns, line, seconds, *options)[2])

    def whole_s(self, line: str, seconds: int) -> float:
        """From creation to the end, in a process that has had a stream before."""
        if seconds == HOUR_S:
            return float(self._less_identity(1, line, seconds)[1:].sum())
        _, start, both, end = self._less_identity(3, line, seconds, "--streams=2")
        return float(start + both / 2 + end)


def _name(line: str) -> str:
    return "The composed line" if line == COMPOSED else f"`{line}`"


def _silero_s_per_s() -> float:
    return best_of_turns(partial(call_cpu_s, _silero_at_work()))[0] / FORMAT_S


@cache
def _silero_at_work() -> Callable[[], object]:
    return partial(Silero().probabilities, continuous_speech(FORMAT_S))


def _ratios(cost_s: Callable[[Source], float], sources: list[Source], seconds: int) -> str:
    peer_s = seconds * _silero_s_per_s()
    return " / ".join(two_digits(peer_s / cost_s(source)) for source in sources)


def _sources(folder: Path, rate: int, channels: int) -> list[Source]:
    return [Source.make(folder, rate, channels, speech) for speech in (True, False)]


def report_formats(folder: Path) -> None:
    print_header("Against Silero: speech / none", *(format_name(*each) for each in FORMATS))
    for line in ANY_CHANNELS + SEVERAL_CHANNELS:
        cost_s = partial(Source.running_s, line=line, seconds=FORMAT_S)
        cells = (
            _ratios(cost_s, _sources(folder, rate, channels), FORMAT_S)
            if channels > 1 or line in ANY_CHANNELS
            else "-"
            for rate, channels in FORMATS
        )
        print_row(_name(line), *cells)


def report_lengths(folder: Path) -> None:
    print_header("Against Silero at 16 kHz: speech / none", "Channels", "2 s", "An hour")
    for line, channels in [*product(ANY_CHANNELS, [1]), *product(SEVERAL_CHANNELS, [2])]:
        sources = _sources(folder, RATE, channels)
        cells = (
            _ratios(partial(Source.whole_s, line=line, seconds=each), sources, each)
            for each in (2, HOUR_S)
        )
        print_row(_name(line), str(channels), *cells)


def report_streams(folder: Path) -> None:
    source = Source.make(folder, RATE, 1, speech=True)
    cases = [("One stream", 1, []), ("One stream, limited to AVX2", 1, ["--avx2"])]
    cases += [(f"{streams} streams in turn", streams, []) for streams in (50, 200)]
    print_header("`speechprivacy`, 16 kHz mono", "Streams per core", "Against Silero", "Cost")
    costs = []
    for name, streams, options in cases:
        run = partial(source.running_s, "speechprivacy", ALL_STREAMS_S // streams, turns=5)
        cost = run(f"--streams={streams}", *options) / ALL_STREAMS_S
        costs.append(cost)
        peer_s = _silero_s_per_s()
        print_row(name, f"{1 / cost:.0f}", f"{peer_s / cost:.1f}", f"{cost / costs[0]:.2f}")


def report_start(folder: Path) -> None:
    print_header("CPU from creation to first output", "First in a process", "Any later one")
    for line, rate, channels in [
        ("speechprivacy", RATE, 1),
        ("speechprivacy", 48000, 2),
        (COMPOSED, RATE, 1),
    ]:
        source = Source.make(folder, rate, channels, speech=True)
        runs = [source.times_s(line, 0, "--streams=2") for _ in range(5)]
        cells = (f"{1000 * min(run[column] for run in runs):.1f} ms" for column in (0, 1))
        print_row(f"{_name(line)}, {format_name(rate, channels)}", *cells)


def report_peak() -> None:
    printed = subprocess.run(["network_peak"], check=True, stdout=subprocess.PIPE, text=True)
    target, *rates = printed.stdout.split()
    reached, peak = (float(rate) / 1e9 for rate in rates)
    print_header("Billions of multiply-adds a second", "The network", "The core's peak", "Share")
    print_row(target, f"{reached:.0f}", f"{peak:.0f}", f"{100 * reached / peak:.0f} %")
