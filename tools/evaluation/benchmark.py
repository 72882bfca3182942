"""Times the installed element beside Silero VAD in one run, and measures its latency and memory."""

import argparse
import os
import subprocess
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import soxr

from tools.evaluation.element import SAMPLE_NS, Stream
from tools.evaluation.peers import Silero
from tools.evaluation.scenes import PACKET, RATE, SPEECH_RMS, Signal, at_rms, read
from tools.evaluation.tables import print_header, print_row

# Debian's pocketsphinx-testdata.
SPEECH = Path("/usr/share/pocketsphinx/test/data/librivox")
SECONDS = 300
REPEATS = 3
STREAMS = 100


def continuous_speech(seconds: int) -> Signal:
    speech = np.concatenate([read(path) for path in sorted(SPEECH.glob("*.wav"))])
    return np.resize(at_rms(speech, SPEECH_RMS), seconds * RATE) + _noise(seconds, 0)


def _noise(seconds: int, seed: int) -> Signal:
    return np.random.default_rng(seed).normal(0, SPEECH_RMS / 10, seconds * RATE)


def command_cpu_s(command: list[str]) -> float:
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        raise subprocess.CalledProcessError(status, command)
    return usage.ru_utime + usage.ru_stime


def call_cpu_s(work: Callable[[], object]) -> float:
    began = time.process_time()
    work()
    return time.process_time() - began


def best_of_turns(*timers: Callable[[], float]) -> list[float]:
    """Taking turns spreads the machine's slow spells over all of them."""
    return list(np.min([[timer() for timer in timers] for _ in range(REPEATS)], 0))


def _pipeline(path: Path, rate: int, channels: int, element: str) -> Callable[[], float]:
    caps = f"audio/x-raw,format=S16LE,layout=interleaved,rate={rate},channels={channels}"
    source = ["filesrc", f"location={path}", f"blocksize={rate // 50 * 2 * channels}"]
    line = [*source, "!", caps, "!", *element.split(), "!", "fakesink"]
    return partial(command_cpu_s, ["gst-launch-1.0", "-q", *line])


def report_speed(folder: Path) -> None:
    speech, silero = continuous_speech(SECONDS), Silero()
    second_microphone = np.roll(speech, 3) + _noise(SECONDS, 1)
    cases = [
        ("16 kHz mono, continuous speech", [speech], RATE, "speechprivacy"),
        ("16 kHz mono, no speech", [_noise(SECONDS, 0)], RATE, "speechprivacy"),
        ("16 kHz mono, `mode=mask`", [speech], RATE, "speechprivacy mode=mask"),
        ("8 kHz mono", [speech], 8000, "speechprivacy"),
        ("48 kHz mono", [speech], 48000, "speechprivacy"),
        ("48 kHz, two microphones", [speech, second_microphone], 48000, "speechprivacy"),
    ]
    print_header("Speed", "Times real time", "Silero VAD, 16 kHz mono", "Ratio")
    for name, channels, rate, element in cases:
        path = folder / "audio.raw"
        (32768 * soxr.resample(np.stack(channels, 1), RATE, rate)).astype("<i2").tofile(path)
        ours, plumbing, peer = best_of_turns(
            _pipeline(path, rate, len(channels), element),
            _pipeline(path, rate, len(channels), "identity"),
            partial(call_cpu_s, partial(silero.probabilities, speech)),
        )
        ours -= plumbing
        print_row(name, f"{SECONDS / ours:.0f}", f"{SECONDS / peer:.0f}", f"{peer / ours:.1f}")


def _resident_kb() -> int:
    pages = int(Path("/proc/self/statm").read_text().split()[1])
    return pages * os.sysconf("SC_PAGE_SIZE") // 1024


def _feed(stream: Stream, audio: Signal, start: int = 0) -> None:
    for first in range(0, len(audio), PACKET):
        stream.push(audio[first : first + PACKET], start + first)
        stream.received.clear()


def report_footprint(hours: int) -> None:
    print_header("16 kHz mono", "Measured")
    stream, pushed = Stream("speechprivacy"), 0
    while not stream.received:
        stream.push(np.zeros(1), pushed)
        pushed += 1
    reported_ms, measured_ms = stream.reported_latency_ns() / 1e6, (pushed - 1) * SAMPLE_NS / 1e6
    print_row("Latency: reported, measured", f"{reported_ms:g} ms, {measured_ms:g} ms")

    minute = continuous_speech(60)
    _feed(stream, minute, pushed)
    before = _resident_kb()
    others = [Stream("speechprivacy") for _ in range(STREAMS)]
    for other in others:
        _feed(other, minute[: 2 * RATE])
    print_row("Resident memory per stream", f"{(_resident_kb() - before) / STREAMS:.0f} kB")

    before = _resident_kb()
    for index in range(1, 60 * hours + 1):
        _feed(stream, minute, pushed + index * len(minute))
    print_row(f"Growth over {hours} h of audio", f"{_resident_kb() - before} kB")
    for each in (stream, *others):
        each.close()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--hours", type=int, default=3, help="of audio for the memory test")
    arguments = parser.parse_args()
    report_footprint(arguments.hours)
    with tempfile.TemporaryDirectory() as folder:
        report_speed(Path(folder))


if __name__ == "__main__":
    main()
