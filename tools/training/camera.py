"""What a camera's microphone, codec and network do to a scene.

Sources travel as one array, speech then background, so that their sum stays what the camera sends.
"""

import numpy as np
from scipy.ndimage import uniform_filter1d

from tools.training.chance import Chance
from tools.training.features import BINS, HOP, RATE, Samples, Spectra

PACKET = RATE // 50
# The silence that the element feeds the network when a stream ends or breaks off.
DRAIN_PADDING = 23 * HOP // 2


def _mu_law(samples: Samples) -> Samples:
    """G.711's 8-bit companding, by its continuous curve."""
    code = np.round(np.log1p(255 * np.minimum(np.abs(samples), 1)) * (127 / 5.545))
    decoded: Samples = np.sign(samples) * np.expm1(code * (5.545 / 127)) / 255
    return decoded


def _adaptive_steps(samples: Samples, chance: Chance) -> Samples:
    """G.726's noise: that of a quantiser whose step follows the last few milliseconds."""
    recent = np.abs(
        uniform_filter1d(np.square(np.diff(samples, prepend=samples[0])), 96, origin=40)
    )
    step = np.sqrt(recent) * chance.gain(-14, 4) + 1e-12
    coded: Samples = np.round(samples / step) * step
    return coded


def _distorted(mixture: Samples, chance: Chance) -> Samples:
    if chance.happens(0.2):
        return _adaptive_steps(mixture, chance)
    peak = float(np.abs(mixture).max()) + 1e-9
    if chance.happens(0.45):
        limit = peak * chance.gain(-26, -3)
        return np.clip(mixture, -limit, limit)
    full_scale = peak * chance.gain(0, 36)
    return _mu_law(mixture / full_scale) * full_scale


def _distort(sources: Samples, chance: Chance) -> None:
    """Distortion follows the sound that causes it, so speech's part of it counts as speech."""
    mixture = sources.sum(0)
    error = _distorted(mixture, chance) - mixture
    power = np.square(sources).reshape(2, -1, HOP).mean(-1)
    speech_error = error * np.repeat(power[0] / (power.sum(0) + 1e-20), HOP)
    sources[0] += speech_error
    sources[1] += error - speech_error


def _level_automatically(sources: Samples, chance: Chance) -> None:
    block = 32
    power = np.square(sources.sum(0)).reshape(-1, block).mean(-1)
    envelope = uniform_filter1d(power, int(chance.log_uniform(0.05, 1) * RATE / block))
    relative = np.abs(envelope) / (envelope.max() + 1e-20) + 1e-3
    sources *= np.repeat(relative ** -chance.uniform(0.15, 0.45), block)


def transmit(sources: Samples, chance: Chance) -> None:
    """Automatic gain, clipping, G.711 or G.726, lost packets and digital silence, now and then."""
    length = sources.shape[1]
    if chance.happens(0.08):
        _level_automatically(sources, chance)
    if chance.happens(0.25):
        _distort(sources, chance)
    if chance.happens(0.06):
        arrived = chance.random(length // PACKET + 1) > chance.uniform(0.01, 0.08)
        sources *= np.repeat(arrived, PACKET)[:length]
    if chance.happens(0.06):
        start = 0 if chance.happens(0.6) else chance.integers(length)
        sources[:, start : start + chance.integers(length // 3)] = 0
    if chance.happens(0.07):
        for start in chance.integers(length, size=chance.integers(1, 6)):
            sources[:, start : start + DRAIN_PADDING] = 0


def _low_pass(top_bin: int, chance: Chance) -> Samples:
    stop_db = chance.uniform(45, 130)
    slope_db = np.maximum(np.arange(BINS) - top_bin, 0) * chance.log_uniform(2, 60)
    response: Samples = (10 ** (-np.minimum(slope_db, stop_db) / 20)).astype(np.float32)
    return response


def _response(chance: Chance) -> Samples:
    """An uneven response, finer at low frequencies, and sometimes a narrow one."""
    warped = (np.sqrt(np.arange(BINS) / BINS) * 64).astype(int)
    response: Samples = 10 ** (chance.uniform(0, 0.3) * chance.curve(64, 7)[warped])
    if chance.happens(0.12):
        response *= _low_pass(int(chance.integers(105, 250)), chance)
    return response


def colour(spectra: Spectra, chance: Chance) -> None:
    """Sources get responses alike in kind, or bandwidth would tell speech from the rest."""
    shared = np.ones(BINS, np.float32)
    if chance.happens(0.2):
        shared *= _low_pass(int(chance.integers(108, 128)), chance)
    elif chance.happens(0.25):
        shared *= _low_pass(int(chance.integers(160, 254)), chance)
    if chance.happens(0.2):
        relative = (np.arange(BINS, dtype=np.float32) + 0.3) / chance.uniform(2, 11)
        shared *= relative**2 / np.sqrt(1 + relative**4)
    for source in spectra:
        source *= shared * _response(chance)
    if chance.happens(0.08):
        _drop_weak_cells(spectra, chance)
    if chance.happens(0.06):
        _blur_fine_structure(spectra, chance)


def _blur_fine_structure(spectra: Spectra, chance: Chance) -> None:
    """At low bit rates, AAC and Opus keep a band's level and fill it with noise."""
    noise = np.minimum(np.arange(BINS, dtype=np.float32) / chance.uniform(40, 300), 1) ** 0.5
    spectra *= np.sqrt(1 - noise**2) + noise * chance.noise(*spectra.shape[1:])


def _drop_weak_cells(spectra: Spectra, chance: Chance) -> None:
    """The holes that a transform codec leaves at low bit rates."""
    magnitude = np.abs(spectra.sum(0))[:, 1:].reshape(spectra.shape[1], -1, 8).mean(-1)
    threshold = magnitude.mean(-1, keepdims=True) * chance.gain(-25, -8)
    dropped = magnitude * np.exp(0.4 * chance.noise(*magnitude.shape)) < threshold
    spectra[..., 1:] *= np.repeat(np.where(dropped, np.float32(0.05), np.float32(1)), 8, -1)
