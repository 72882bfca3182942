"""Kinds of voice that a corpus of read speech lacks."""

import numpy as np
import scipy.fft

from tools.training.chance import Chance
from tools.training.features import BINS, RATE, WINDOW, Samples, Spectra, istft, stft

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
