"""Rebordão's scenes: instantaneous mixtures that switch between two matrices."""

from pathlib import Path

import numpy as np
import soundfile
import soxr
from numpy.typing import NDArray

from tools.evaluation.scenes import RATE, SPEECH_RMS, Scene, Signal, at_rms

Changes = NDArray[np.int_]

# By matrix, microphone and source. The talker is the first source.
MATRICES = np.array([[[5.4, 0.5], [2.4, 0.4]], [[4.5, 0.2], [3.4, 0.002]]])
SNR_DB = 10
INTERVAL = 2 * RATE // 5
NOISEX = {
    "white": "white",
    "pink": "pink",
    "hf": "hfchannel",
    "car": "volvo",
    "factory": "factory1",
}


def read_noise(folder: Path, kind: str) -> Signal:
    samples, rate = soundfile.read(folder / f"noisex/{NOISEX[kind]}.flac")
    return np.asarray(soxr.resample(samples, rate, RATE))


def change_points(length: int, seed: int | None) -> Changes:
    """Every 400 ms without a seed. With one, from 280 to 520 ms apart."""
    intervals = np.full(2 * length // INTERVAL + 1, float(INTERVAL))
    if seed is not None:
        intervals *= np.random.default_rng(seed).uniform(0.7, 1.3, len(intervals))
    points: Changes = intervals.cumsum().astype(int)
    return points[points < length]


def switching(speech: Signal, noises: list[Signal], changes: Changes, seed: int) -> Scene:
    """The first matrix has the noise 10 dB under the talker at the first microphone. A second
    noise is as strong as the first, and reaches the microphones the other way round."""
    in_force = MATRICES[np.searchsorted(changes, np.arange(len(speech)), "right") % 2]
    talker = in_force[..., 0] * at_rms(speech, SPEECH_RMS / MATRICES[0, 0, 0])[:, None]
    level = SPEECH_RMS * 10 ** (-SNR_DB / 20) / MATRICES[0, 0, 1] / np.sqrt(len(noises))
    background = np.zeros_like(talker)
    for noise, gains in zip(noises, (in_force[..., 1], in_force[:, ::-1, 1]), strict=False):
        start = np.random.default_rng(seed).integers(len(noise))
        background += gains * at_rms(np.resize(np.roll(noise, start), len(speech)), level)[:, None]
    return Scene(talker, background)
