"""Audio to time with, and ways to time a command or a call."""

import os
import subprocess
import time
from collections.abc import Callable
from itertools import product
from pathlib import Path

import numpy as np
import soxr

from tools.evaluation.scenes import RATE, SPEECH_RMS, Signal, at_rms, read

# Debian's pocketsphinx-testdata.
SPEECH = Path("/usr/share/pocketsphinx/test/data/librivox")
FORMATS = list(product((8000, 16000, 48000), (1, 2, 4)))


def continuous_speech(seconds: int) -> Signal:
    speech = np.concatenate([read(path) for path in sorted(SPEECH.glob("*.wav"))])
    return np.resize(at_rms(speech, SPEECH_RMS), seconds * RATE) + noise(seconds, 0)


def noise(seconds: int, seed: int) -> Signal:
    return np.random.default_rng(seed).normal(0, SPEECH_RMS / 10, seconds * RATE)


def microphones(seconds: int, rate: int, channels: int, speech: bool = True) -> Signal:
    """Each hears the talker a little later than the one before, and has noise of its own."""
    first = continuous_speech(seconds) if speech else noise(seconds, 0)
    others = [np.roll(first, 3 * index) + noise(seconds, index) for index in range(1, channels)]
    return np.asarray(soxr.resample(np.stack([first, *others], 1), RATE, rate))


def format_name(rate: int, channels: int) -> str:
    return f"{rate // 1000} kHz × {channels}"  # noqa: RUF001  It is meant as "times".


def write_raw(path: Path, audio: Signal) -> None:
    (32768 * audio).astype("<i2").tofile(path)


def command_cpu_s(*command: object) -> float:
    process = subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        raise subprocess.CalledProcessError(status, process.args)
    return usage.ru_utime + usage.ru_stime


def command_peak_mb(*command: object) -> float:
    """By GNU time: a child of this process would start out with this process's own peak."""
    timed = ["time", "--format=%M", *map(str, command)]
    return int(subprocess.run(timed, check=True, capture_output=True).stderr.split()[-1]) / 1024


def call_cpu_s(work: Callable[[], object]) -> float:
    began = time.process_time()
    work()
    return time.process_time() - began


def best_of_turns(*timers: Callable[[], float], turns: int = 3) -> list[float]:
    """Taking turns spreads the machine's slow spells over all of them."""
    return list(np.min([[timer() for timer in timers] for _ in range(turns)], 0))
