"""Audio to time with, and ways to time a command or a call."""

import os
import subprocess
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np

from tools.evaluation.scenes import RATE, SPEECH_RMS, Signal, at_rms, read

# Debian's pocketsphinx-testdata.
SPEECH = Path("/usr/share/pocketsphinx/test/data/librivox")


def continuous_speech(seconds: int) -> Signal:
    speech = np.concatenate([read(path) for path in sorted(SPEECH.glob("*.wav"))])
    return np.resize(at_rms(speech, SPEECH_RMS), seconds * RATE) + noise(seconds, 0)


def noise(seconds: int, seed: int) -> Signal:
    return np.random.default_rng(seed).normal(0, SPEECH_RMS / 10, seconds * RATE)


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
