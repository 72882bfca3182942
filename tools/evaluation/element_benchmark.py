"""The elements' speed beside their peers, and the latency and memory of `speechprivacy`."""

import os
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import soundfile

from tools.evaluation.element import COMPOSED, Stream
from tools.evaluation.peers import Silero
from tools.evaluation.scenes import PACKET, RATE, Signal
from tools.evaluation.separation_peers import auxiva, fastica
from tools.evaluation.tables import print_header, print_row
from tools.evaluation.timing import (
    best_of_turns,
    call_cpu_s,
    command_cpu_s,
    command_peak_mb,
    continuous_speech,
    microphones,
    noise,
    write_raw,
)

SECONDS = 300
STREAMS = 100


def _launch(path: Path, rate: int, channels: int, element: str) -> list[str]:
    caps = f"audio/x-raw,format=S16LE,layout=interleaved,rate={rate},channels={channels}"
    source = ["filesrc", f"location={path}", f"blocksize={rate // 50 * 2 * channels}"]
    return ["gst-launch-1.0", "-q", *source, "!", caps, "!", *element.split(), "!", "fakesink"]


def _pipeline(path: Path, rate: int, channels: int, element: str) -> Callable[[], float]:
    return partial(command_cpu_s, *_launch(path, rate, channels, element))


def report_speed(folder: Path) -> None:
    speech, silero = continuous_speech(SECONDS), Silero()
    cases = [
        ("16 kHz mono, continuous speech", RATE, 1, True, "speechprivacy"),
        ("16 kHz mono, no speech", RATE, 1, False, "speechprivacy"),
        ("48 kHz mono", 48000, 1, True, "speechprivacy"),
        ("48 kHz, two microphones", 48000, 2, True, "speechprivacy"),
        ("`vad`, 16 kHz mono", RATE, 1, True, "vad"),
    ]
    print_header("Speed", "Times real time", "Silero VAD, 16 kHz mono", "Ratio")
    for name, rate, channels, has_speech, element in cases:
        path = folder / "audio.raw"
        write_raw(path, microphones(SECONDS, rate, channels, has_speech))
        ours, plumbing, peer = best_of_turns(
            _pipeline(path, rate, channels, element),
            _pipeline(path, rate, channels, "identity"),
            partial(call_cpu_s, partial(silero.probabilities, speech)),
        )
        ours -= plumbing
        print_row(name, f"{SECONDS / ours:.0f}", f"{SECONDS / peer:.0f}", f"{peer / ours:.1f}")


def report_composable(folder: Path) -> None:
    speech, path, wav = continuous_speech(SECONDS), folder / "audio.raw", folder / "audio.wav"
    write_raw(path, speech)
    soundfile.write(wav, speech, RATE)
    lines = {
        "`speechprivacy`": "speechprivacy",
        "The composed line": COMPOSED,
        "The composed line after `vad`": f"vad ! {COMPOSED}",
        "`voiceanon`": "voiceanon",
    }
    ffmpeg = partial(command_cpu_s, "ffmpeg", "-v", "error", "-i", wav, "-f", "null", "-af")
    plumbing, shifter, decoding, *ours = best_of_turns(
        _pipeline(path, RATE, 1, "identity"),
        partial(ffmpeg, "rubberband=pitch=1.25", "-"),
        partial(ffmpeg, "anull", "-"),
        *(_pipeline(path, RATE, 1, line) for line in lines.values()),
        turns=7,
    )
    costs = dict(zip(lines, np.subtract(ours, plumbing), strict=True))
    costs["FFmpeg's `rubberband`"] = shifter - decoding
    print_header("16 kHz mono, continuous speech", "Times real time", "CPU against `speechprivacy`")
    for name, cost in costs.items():
        print_row(name, f"{SECONDS / cost:.0f}", f"{cost / costs['`speechprivacy`']:.2f}")


def report_separators(folder: Path) -> None:
    seconds, path = SECONDS // 5, folder / "audio.raw"
    speech = continuous_speech(seconds)
    first, second = noise(seconds, 1), noise(seconds, 2)
    instantaneous = np.stack([speech + 3 * first, 0.5 * speech + 4 * first], 1)
    delayed = np.stack([speech + 3 * first, np.roll(speech, 4) + 3 * first + second], 1)
    peers: dict[str, tuple[str, Callable[[], object]]] = {
        "iva": ("pyroomacoustics' AuxIVA", partial(auxiva, delayed)),
        "fastica": ("scikit-learn's FastICA", partial(fastica, instantaneous, 2 * RATE // 5)),
    }
    print_header("`icasep`, two microphones at 16 kHz", "Times real time", "Bare", "Peer", "Ratios")
    for method in ("mask", "iva", "fastica", "jade", "kernel", "adaptive"):
        mixture = delayed if method in ("mask", "iva") else instantaneous
        write_raw(path, mixture)
        name, peer = peers.get(method, ("", lambda: None))
        scrubbed, bare, plumbing, theirs = best_of_turns(
            _pipeline(path, RATE, 2, f"icasep method={method}"),
            _pipeline(path, RATE, 2, f"icasep method={method} scrub=false"),
            _pipeline(path, RATE, 2, "identity"),
            partial(call_cpu_s, peer),
            turns=5,
        )
        ours = [scrubbed - plumbing, bare - plumbing]
        ratios = ", ".join(f"{theirs / cost:.1f}" for cost in ours)
        beside = (f"{name}: {seconds / theirs:.0f}", ratios) if name else ("-", "-")
        print_row(f"`{method}`", *(f"{seconds / cost:.0f}" for cost in ours), *beside)


def _resident_kb() -> int:
    pages = int(Path("/proc/self/statm").read_text().split()[1])
    return pages * os.sysconf("SC_PAGE_SIZE") // 1024


def _feed(stream: Stream, audio: Signal, start: int = 0) -> None:
    for first in range(0, len(audio), PACKET):
        stream.push(audio[first : first + PACKET], start + first)
        stream.received.clear()


def report_footprint(folder: Path, hours: int) -> None:
    print_header("16 kHz mono", "Measured")
    stream, pushed = Stream("speechprivacy"), 0
    while not stream.received:
        stream.push(np.zeros(1), pushed)
        pushed += 1
    reported_ms, measured_ms = (
        stream.reported_latency_ns() / 1e6,
        (pushed - 1) * stream.sample_ns / 1e6,
    )
    print_row("Latency: reported, measured", f"{reported_ms:g} ms, {measured_ms:g} ms")

    minute = continuous_speech(60)
    _feed(stream, minute, pushed)
    before = _resident_kb()
    others = [Stream("speechprivacy") for _ in range(STREAMS)]
    for other in others:
        _feed(other, minute[: 2 * RATE])
    print_row("Resident memory per stream", f"{(_resident_kb() - before) / STREAMS:.0f} kB")

    for each in (stream, *others):
        each.close()

    path, peaks_kb = folder / "audio.raw", []
    for minutes in (1, 60 * hours):
        np.tile((32768 * minute).astype("<i2"), minutes).tofile(path)
        peaks_kb.append(1024 * command_peak_mb(*_launch(path, RATE, 1, "speechprivacy")))
    cell = "{:.0f} kB, {:.0f} kB".format(*peaks_kb)
    print_row(f"Peak of `gst-launch-1.0` over 1 min, over {hours} h", cell)
