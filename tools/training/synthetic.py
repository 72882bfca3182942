"""Sounds that the corpus has too few of: alarms, horns, birds, hum, glass, bangs, wind, noise."""

import numpy as np
import scipy.fft
import scipy.signal
from numpy.typing import NDArray

from tools.training.chance import Chance
from tools.training.features import RATE, Samples

TABLE = 4096


def _seconds(length: int) -> Samples:
    return np.arange(length, dtype=np.float32) / np.float32(RATE)


def _periodic(pitch_hz: NDArray[np.floating], chance: Chance, slope: float) -> Samples:
    """A random timbre that follows `pitch_hz`, without aliasing."""
    harmonic = np.arange(1, max(2, min(150, int(0.49 * RATE / pitch_hz.max()) + 1)))
    strength = harmonic**-slope * np.exp(chance.uniform(0.2, 1) * chance.noise(len(harmonic)))
    if chance.happens(0.25):
        strength[1::2] *= 0.05
    phases = np.exp(2j * np.pi * chance.random(len(harmonic)))
    table = scipy.fft.irfft(np.append(0, strength * phases), TABLE).astype(np.float32)
    position = np.cumsum(pitch_hz, dtype=np.float64) * (TABLE / RATE)
    wave: Samples = table[position.astype(np.int64) & (TABLE - 1)]
    return wave


def _pulses(length: int, chance: Chance, low_hz: float, high_hz: float) -> Samples:
    swing = np.sin(2 * np.pi * chance.log_uniform(low_hz, high_hz) * _seconds(length))
    steepness = chance.log_uniform(5, 200)
    pulses: Samples = np.clip((swing - chance.uniform(-0.9, 0.5)) * steepness, 0, 1)
    return pulses


def siren(length: int, chance: Chance) -> Samples:
    phase = 2 * np.pi * (chance.log_uniform(0.1, 7) * _seconds(length) + chance.random())
    sweep = np.sin(phase)
    if chance.happens(0.25):
        sweep = np.sign(sweep) / 2
    elif chance.happens(0.4):
        sweep = scipy.signal.sawtooth(phase, chance.random()).astype(np.float32)
    pitch_hz = chance.log_uniform(450, 1800) * np.exp(chance.uniform(0.1, 0.5) * sweep)
    return _periodic(pitch_hz, chance, chance.uniform(0.5, 3))


def alarm(length: int, chance: Chance) -> Samples:
    pitch_hz = np.full(length, chance.log_uniform(300, 4500), np.float32)
    beeps = _periodic(pitch_hz, chance, chance.uniform(0, 2)) * _pulses(length, chance, 0.7, 12)
    return beeps * _pulses(length, chance, 0.4, 1.5) if chance.happens(0.4) else beeps


def horn(length: int, chance: Chance) -> Samples:
    pitch_hz = chance.log_uniform(130, 620) * (1 + 0.003 * chance.curve(length, 12))
    blast = _periodic(pitch_hz, chance, chance.uniform(0, 1.2))
    for _ in range(chance.integers(3)):
        blast += _periodic(pitch_hz * chance.uniform(1.1, 1.5), chance, chance.uniform(0, 1.2))
    return blast * _pulses(length, chance, 0.2, 2.5)


def hum(length: int, chance: Chance) -> Samples:
    """Mains hum, or a motor whose speed wanders."""
    if chance.happens(0.6):
        pitch_hz = np.full(length, chance.pick([50, 60, 100, 120]), np.float32)
    else:
        drift = chance.log_uniform(0.002, 0.15) * chance.curve(length, 4)
        pitch_hz = chance.log_uniform(25, 300) * np.exp(drift)
    return _periodic(pitch_hz, chance, chance.uniform(0.3, 2.5))


def noise(length: int, chance: Chance) -> Samples:
    """From brown to white, steady or in gusts."""
    pole = 1 - chance.log_uniform(0.005, 1)
    coloured: Samples = scipy.signal.lfilter([1], [1, -pole], chance.noise(length)).astype("f4")
    if chance.happens(0.3):
        coloured *= np.exp(0.5 * chance.curve(length, int(chance.integers(3, 14))))
    return coloured


def bang(length: int, chance: Chance) -> Samples:
    decay = np.exp(-np.minimum(_seconds(length) / chance.log_uniform(0.01, 0.5), 20))
    burst: Samples = noise(length, chance) * decay
    return burst


def shards(length: int, chance: Chance) -> Samples:
    """Scattered impacts that ring at unrelated pitches, as glass and metal do."""
    sound = np.zeros(length, np.float32)
    ring = _seconds(RATE // 4)
    lowest_hz = chance.log_uniform(400, 3500)
    for start in chance.exponential(chance.uniform(0.05, 0.4) * RATE, 10).astype(int):
        pitches_hz = chance.uniform(lowest_hz, 7800, (4, 1)).astype(np.float32)
        impact = np.sin(2 * np.pi * pitches_hz * ring).sum(0)
        impact *= np.exp(-ring / chance.log_uniform(0.008, 0.06))
        impact[:200] += 2 * chance.noise(200)
        place = sound[start : start + len(ring)]
        place += impact[: len(place)] * chance.gain(-20, 0)
    return sound


def birdsong(length: int, chance: Chance) -> Samples:
    """A few notes repeated, from a dove's coo to a wren's trill."""
    centre_hz = chance.log_uniform(350, 1500) if chance.happens(0.35) else chance.uniform(15e2, 6e3)
    notes = []
    for _ in range(chance.integers(1, 5)):
        samples = int(chance.log_uniform(0.02, 0.25) * (2500 / centre_hz) ** 0.5 * RATE)
        glide = chance.log_uniform(0.01, 0.25) * chance.curve(samples, int(chance.integers(2, 7)))
        note = _periodic(np.minimum(centre_hz * np.exp(glide), 7500), chance, chance.uniform(2, 7))
        note *= np.hanning(samples).astype(np.float32) ** chance.uniform(0.3, 1.5)
        notes.append(np.pad(note, (0, int(samples * chance.log_uniform(0.05, 2)))))
    phrase = np.tile(np.concatenate(notes), int(chance.integers(1, 5)))
    return np.resize(np.pad(phrase, (0, int(chance.integers(RATE)))), length)


def wind(length: int, chance: Chance) -> Samples:
    """Buffeting on the microphone: a rumble that comes in uneven bursts."""
    shape = scipy.signal.butter(2, chance.log_uniform(30, 500), fs=RATE)
    rumble: Samples = scipy.signal.lfilter(*shape, chance.noise(length)).astype(np.float32)
    gusts = chance.curve(length, 6) + 0.6 * chance.curve(length, int(chance.integers(15, 90)))
    return rumble * np.exp(chance.uniform(0.3, 1) * gusts)


AMBIENCES = (noise, noise, hum, hum, wind)
EVENTS = (siren, siren, alarm, alarm, horn, horn, horn, bang, shards, birdsong)
