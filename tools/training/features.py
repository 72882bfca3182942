"""From samples to the network's input. A test holds the library's features to this file."""

import numpy as np
import scipy.fft
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

Samples = NDArray[np.float32]
Spectra = NDArray[np.complex64]

RATE = 16000
HOP = 256
WINDOW = 2 * HOP
BINS = HOP + 1
BANDS = 128
FEATURES = 3
TAPER = np.sin(np.pi * (np.arange(WINDOW) + 0.5) / WINDOW).astype(np.float32)

# One bin per band up to 2 kHz, where harmonics are resolved, then two up to 4 kHz, then four.
BAND_WIDTHS = np.repeat([1, 2, 4], [64, 32, 32])
BAND_STARTS = np.cumsum(BAND_WIDTHS) - BAND_WIDTHS

# The bands that every rate and codec delivers: 0.5 to 3 kHz.
TELEPHONE_BANDS = slice(16, 80)
SILENT_POWER = 1e-18
DYNAMIC_RANGE = 1e-8
MEAN_RATE = 0.01
FLOOR_FALL_RATE = 0.15
FLOOR_RISE_RATE = 0.006


def stft(samples: Samples) -> Spectra:
    """Frame t ends with hop t, as in a stream that began with silence."""
    padded = np.concatenate([np.zeros((*samples.shape[:-1], HOP), np.float32), samples], -1)
    frames = sliding_window_view(padded, WINDOW, -1)[..., ::HOP, :]
    spectra: Spectra = scipy.fft.rfft(frames * TAPER, overwrite_x=True)
    return spectra


def istft(spectra: Spectra) -> Samples:
    """Inverse of `stft` for one signal, less its last hop."""
    frames = scipy.fft.irfft(spectra) * TAPER
    samples: Samples = (frames[:-1, HOP:] + frames[1:, :HOP]).ravel()
    return samples


def band_power(spectra: Spectra) -> Samples:
    power = np.square(spectra.real) + np.square(spectra.imag)
    pairs = power[..., 64:HOP:2] + power[..., 65:HOP:2]
    fours = pairs[..., 32::2] + pairs[..., 33::2]
    return np.concatenate([power[..., :64], pairs[..., :32] / 2, fours / 4], -1)


class FeatureTracker:
    """Log power against three running references, none of which depends on gain."""

    def __init__(self, streams: int) -> None:
        self.frames_heard = np.zeros((streams, 1), np.float32)
        self.mean = np.zeros((streams, BANDS), np.float32)
        self.floor = np.zeros((streams, BANDS), np.float32)

    def restart(self, streams: NDArray[np.bool_]) -> None:
        self.frames_heard[streams] = 0

    def __call__(self, power: Samples) -> Samples:
        """(streams, frames, bands) to (streams, frames, bands, features)."""
        frame_power = power.mean(-1, keepdims=True)
        # Digital silence says nothing of the scene, so it moves no reference.
        heard = (frame_power > SILENT_POWER).astype(np.float32)
        level = np.log10(power + DYNAMIC_RANGE * frame_power + SILENT_POWER)
        means, floors = np.empty_like(level), np.empty_like(level)
        for t in range(level.shape[1]):
            self.frames_heard += heard[:, t]
            start_rate = 1 / np.maximum(self.frames_heard, 1)
            self.mean += heard[:, t] * np.maximum(start_rate, MEAN_RATE) * (level[:, t] - self.mean)
            step = level[:, t] - self.floor
            rate = np.where(step < 0, np.float32(FLOOR_FALL_RATE), np.float32(FLOOR_RISE_RATE))
            self.floor += heard[:, t] * np.maximum(start_rate**2, rate) * step
            means[:, t], floors[:, t] = self.mean, self.floor
        overall = means[..., TELEPHONE_BANDS].mean(-1, keepdims=True)
        ratios = np.stack([level - overall, level - means, level - floors - 1], -1)
        features: Samples = np.clip(ratios, -6, 6) / 2
        features[heard[..., 0] == 0] = -3
        return features
