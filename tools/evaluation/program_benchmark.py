"""`redact`, `score` and the LADSPA library, each beside its peer. Times are of whole processes."""

import subprocess
from functools import partial
from pathlib import Path

import soundfile
import soxr
from pystoi import stoi

from tools.evaluation.peers import Silero
from tools.evaluation.scenes import RATE
from tools.evaluation.tables import print_header, print_row, two_digits
from tools.evaluation.timing import (
    FORMATS,
    best_of_turns,
    call_cpu_s,
    command_cpu_s,
    command_peak_mb,
    continuous_speech,
    format_name,
    microphones,
    noise,
)

FFMPEG = ("ffmpeg", "-v", "error", "-nostdin", "-y")
REDACT = ("speechprivacy", "redact", "--force")


def _print_race(name: str, ours_s: float, peer: str, peer_s: float) -> None:
    print_row(name, f"{ours_s:.2f}", peer, f"{peer_s:.2f}", f"{peer_s / ours_s:.2f}")


def _looped(minute: Path, minutes: int) -> Path:
    path = minute.with_stem(f"{minutes}-minutes")
    subprocess.run(
        [*FFMPEG, "-stream_loop", str(minutes - 1), "-i", minute, "-c", "copy", path], check=True
    )
    return path


def _against_silero(path: Path, seconds: int, silero: Silero) -> tuple[str, str]:
    """Silero hears as much at 16 kHz mono. The LADSPA library's time is less that of ffmpeg."""
    output, convert = path.with_name("out.wav"), (*FFMPEG, "-i", path, "-af")
    label = "speechprivacy_stereo" if soundfile.info(path).channels == 2 else "speechprivacy_mono"
    redact, ladspa, plumbing, peer = best_of_turns(
        partial(command_cpu_s, *REDACT, path, "-o", output),
        partial(command_cpu_s, *convert, f"ladspa=speechprivacy:{label}", output),
        partial(command_cpu_s, *convert, "anull", output),
        partial(call_cpu_s, partial(silero.probabilities, continuous_speech(seconds))),
        turns=1 if seconds > 60 else 5,
    )
    return two_digits(peer / redact), two_digits(peer / (ladspa - plumbing))


def _race_silero(folder: Path) -> None:
    silero, path = Silero(), folder / "in.wav"
    cases = [(RATE, 1, 2), *((*each, 60) for each in FORMATS), (RATE, 1, 3600)]
    print_header("Against Silero: speech / none", "`redact`", "LADSPA")
    for rate, channels, seconds in cases:
        ratios = []
        for speech in (True, False):
            soundfile.write(path, microphones(seconds, rate, channels, speech), rate)
            ratios.append(_against_silero(path, seconds, silero))
        name = f"{seconds} s of WAV, {format_name(rate, channels)}"
        print_row(name, *map(" / ".join, zip(*ratios, strict=True)))


def _with_video(minute: Path) -> Path:
    path = minute.with_suffix(".mp4")
    video = ["-f", "lavfi", "-i", "testsrc2=s=320x240:r=25:d=60"]
    codecs = ["-c:v", "libx264", "-preset", "ultrafast", "-c:a", "aac"]
    subprocess.run([*FFMPEG, *video, "-i", minute, *codecs, path], check=True)
    return path


def _race_ffmpeg(hour: Path) -> None:
    output = hour.with_name("out.mp4")
    ours, peer = best_of_turns(
        partial(command_cpu_s, *REDACT, hour, "-o", output),
        partial(command_cpu_s, *FFMPEG, "-i", hour, "-c:v", "copy", "-c:a", "aac", output),
        turns=1,
    )
    _print_race("`redact`, 60 min of H.264 + AAC", ours, "ffmpeg: copy video, encode audio", peer)


def _race_pystoi(folder: Path, rate: int, seconds: int) -> None:
    speech = soxr.resample(continuous_speech(seconds), RATE, rate)
    heard = speech + 10 * soxr.resample(noise(seconds, 1), RATE, rate)
    paths = folder / "speech.wav", folder / "heard.wav"
    soundfile.write(paths[0], speech, rate)
    soundfile.write(paths[1], heard, rate)
    ours, peer = best_of_turns(
        partial(command_cpu_s, "speechprivacy", "score", "--speech", *paths),
        partial(call_cpu_s, lambda: (stoi(speech, heard, rate), stoi(speech, heard, rate, True))),
        turns=2,
    )
    _print_race(f"`score`, {seconds} s at {rate // 1000} kHz", ours, "pystoi, already loaded", peer)


def report_program(folder: Path) -> None:
    minute = folder / "minute.wav"
    soundfile.write(minute, continuous_speech(60), RATE)
    _race_silero(folder)
    print_header("Job", "CPU seconds", "Peer", "Its CPU seconds", "Speed ratio")
    _race_ffmpeg(_looped(_with_video(minute), 60))
    for rate, seconds in ((16000, 2), (8000, 300), (16000, 300), (48000, 300)):
        _race_pystoi(folder, rate, seconds)

    print_header("`redact`, 16 kHz WAV", "Peak resident memory")
    for hours in (1, 10):
        peak_mb = command_peak_mb(*REDACT, _looped(minute, 60 * hours), "-o", folder / "out.wav")
        print_row(f"{hours} h", f"{peak_mb:.0f} MB")
