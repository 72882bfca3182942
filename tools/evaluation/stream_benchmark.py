"""Every element and method by format and length, and many streams on one core."""

import subprocess
from dataclasses import dataclass
from functools import partial
from itertools import product
from pathlib import Path

from tools.evaluation.element import COMPOSED
from tools.evaluation.peers import Silero
from tools.evaluation.scenes import RATE
from tools.evaluation.tables import print_header, print_row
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

    def times_s(self, line: str, seconds: int, *options: str) -> list[float]:
        """CPU until the first stream's first output and the last one's, and of all after that."""
        format_options = f"--rate={self.rate}", f"--channels={self.channels}"
        command = ["stream_host", line, str(self.path), *format_options, f"--seconds={seconds}"]
        printed = subprocess.run([*command, *options], check=True, stdout=subprocess.PIPE).stdout
        return list(map(float, printed.split()))

    def cost_s(self, line: str, seconds: int, *options: str, turns: int = 2) -> float:
        def timed(each: str) -> float:
            return self.times_s(each, seconds, *options)[2]

        ours, plumbing = best_of_turns(
            partial(timed, line), partial(timed, "identity"), turns=turns
        )
        return ours - plumbing


def _name(line: str) -> str:
    return "The composed line" if line == COMPOSED else f"`{line}`"


def _silero_s_per_s() -> float:
    work = partial(Silero().probabilities, continuous_speech(LOOP_S))
    return best_of_turns(partial(call_cpu_s, work), turns=5)[0] / LOOP_S


def _ratios(folder: Path, line: str, rate: int, channels: int, seconds: int, peer_s: float) -> str:
    if channels == 1 and line in SEVERAL_CHANNELS:
        return "-"
    sources = (Source.make(folder, rate, channels, speech) for speech in (True, False))
    costs = (each.cost_s(line, seconds, turns=1 if seconds == HOUR_S else 2) for each in sources)
    return " / ".join(f"{peer_s * seconds / cost:.2g}" for cost in costs)


def report_formats(folder: Path) -> None:
    print_header("Against Silero: speech / none", *(format_name(*each) for each in FORMATS))
    peer_s = _silero_s_per_s()
    for line in ANY_CHANNELS + SEVERAL_CHANNELS:
        print_row(_name(line), *(_ratios(folder, line, *f, FORMAT_S, peer_s) for f in FORMATS))


def report_lengths(folder: Path) -> None:
    print_header("Against Silero at 16 kHz: speech / none", "Channels", "2 s", "An hour")
    peer_s = _silero_s_per_s()
    for line, channels in [*product(ANY_CHANNELS, [1]), *product(SEVERAL_CHANNELS, [2])]:
        cells = (_ratios(folder, line, RATE, channels, each, peer_s) for each in (2, HOUR_S))
        print_row(_name(line), str(channels), *cells)


def report_streams(folder: Path) -> None:
    source, peer_s = Source.make(folder, RATE, 1, speech=True), _silero_s_per_s()
    cases = [("One stream", 1, []), ("One stream, limited to AVX2", 1, ["--avx2"])]
    cases += [(f"{streams} streams in turn", streams, []) for streams in (50, 200)]
    print_header("`speechprivacy`, 16 kHz mono", "Streams per core", "Against Silero", "Cost")
    costs = []
    for name, streams, options in cases:
        run = partial(source.cost_s, "speechprivacy", ALL_STREAMS_S // streams, turns=5)
        cost = run(f"--streams={streams}", *options) / ALL_STREAMS_S
        costs.append(cost)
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
