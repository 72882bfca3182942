"""Kinds of voice that a corpus of read speech lacks."""

import numpy as np
import scipy.fft
from scipy.ndimage import uniform_filter1d

from tools.training.chance import Chance
from tools.training.features import BINS, HOP, RATE, TAPER, WINDOW, Samples, Spectra, istft, stft

# Shorter than the period of a 500 Hz voice, so the envelope holds no harmonics.
ENVELOPE_QUEFRENCIES = 28
BIN_HZ = (np.arange(BINS) * RATE / WINDOW).astype(np.float32)


def _log_envelope(spectra: Spectra) -> Samples:
    magnitude = np.abs(spectra)
    cepstrum = scipy.fft.dct(np.log(magnitude + 1e-4 * magnitude.max() + 1e-12), 1)
    envelope: Samples = scipy.fft.idct(cepstrum[:, :ENVELOPE_QUEFRENCIES], 1, BINS)
    return envelope


def shift_formants(speech: Samples, ratio: float) -> Samples:
    """Scales the spectral envelope and leaves the pitch."""
    spectra = stft(speech)
    envelope = _log_envelope(spectra)
    source_bins = np.minimum(np.round(np.arange(BINS) / ratio).astype(int), BINS - 1)
    return istft(spectra * np.exp(np.minimum(envelope[:, source_bins] - envelope, 3)))


def whisper(speech: Samples, chance: Chance) -> Samples:
    """Noise under the talker's envelope, without the voice's low end."""
    envelope = np.exp(_log_envelope(stft(speech)))
    corner_hz = chance.uniform(400, 1400)
    tilt = BIN_HZ**2 / (BIN_HZ**2 + corner_hz**2)
    return istft(stft(chance.noise(len(speech))) * (envelope * tilt))


def strain(speech: Samples, chance: Chance) -> Samples:
    """The flatter spectrum and dynamics of a raised voice."""
    bright = np.append(speech[:1], speech[1:] - chance.uniform(0.5, 0.95) * speech[:-1])
    strained: Samples = np.tanh(bright * (chance.uniform(1, 4) / (np.abs(bright).max() + 1e-9)))
    return strained


def draw_out(speech: Samples, ratio: float) -> Samples:
    """As much as fits when `ratio` times as slow. Each piece goes on from the last in phase."""
    source, slow = np.pad(speech, (HOP, 2 * WINDOW)), np.zeros(len(speech) + WINDOW, np.float32)
    taken = 0
    for start in range(0, len(speech), HOP):
        earliest, sequel = int(start / ratio), source[taken + HOP : taken + WINDOW]
        taken = earliest + int(np.correlate(source[earliest : earliest + WINDOW], sequel).argmax())
        slow[start : start + WINDOW] += source[taken : taken + WINDOW] * TAPER**2
    return slow[: len(speech)]


def sing(speech: Samples, chance: Chance) -> Samples:
    """Drawn out, with vibrato, and with the pitch moving in steps."""
    slow = draw_out(speech, chance.log_uniform(1.3, 3.2))
    time_s = np.arange(len(slow)) / RATE
    notes = (time_s / chance.uniform(0.3, 1)).astype(int)
    steps = np.round(chance.uniform(0, 2) * chance.noise(notes[-1] + 1))
    semitones = uniform_filter1d(steps[notes], RATE // 20)
    semitones += chance.uniform(0, 0.6) * np.sin(2 * np.pi * chance.uniform(4.5, 7) * time_s)
    positions = np.cumsum(2 ** (semitones / 12), dtype=np.float64)
    return np.interp(positions, np.arange(len(slow)), slow, right=0).astype(np.float32)
