"""Mixtures of talkers and sounds, drawn afresh for every batch."""

from dataclasses import dataclass

import numpy as np
import scipy.fft
import soxr
from numpy.typing import NDArray
from scipy.ndimage import maximum_filter1d, uniform_filter1d

from tools.training import camera, synthetic, voices
from tools.training.chance import Chance
from tools.training.corpus import LONGEST_ROOM, Corpus
from tools.training.features import HOP, RATE, Samples, Spectra, band_power, stft

FRAMES = 224
LENGTH = FRAMES * HOP
# Speech counts as present this long before it starts, which is what opens the gate early.
EARLY_FRAMES = 4
# Measured rooms are drawn as often as imagined ones.
IMAGINED_ROOMS = 400
ROOM_FFT = 65536
assert ROOM_FFT >= LENGTH + LONGEST_ROOM

# Every other class counts 1. These matter most to an owner, or are most like speech.
CLASS_WEIGHTS = {
    "human/scream_pain": 5.0,
    "human/baby_cry": 3.0,
    "human/cough": 3.0,
    "events/dog": 3.0,
    "events/animals": 2.0,
    "events/siren": 2.0,
    "events/glass": 2.0,
    "events/horn": 2.0,
    "events/alarm_beep": 2.0,
    "events/gunshot": 2.0,
    "events/door": 2.0,
    "events/engine": 1.5,
    "events/birds": 1.5,
    "events/impacts": 1.5,
    "events/footsteps": 1.5,
    "music/electronic_rock": 1.5,
    "music/orchestral_piano": 1.5,
    "ambience/machines_hvac": 2.0,
    "ambience/crowd": 0.2,
}


@dataclass
class Scene:
    """Band power by frame, and the frames with speech or just before it."""

    speech: Samples
    background: Samples
    mixture: Samples
    near_speech: Samples


def _frame_power(samples: Samples) -> Samples:
    hops = samples.reshape(-1, HOP)
    power: Samples = np.einsum("ij,ij->i", hops, hops) / HOP
    return power


def _unit_peak(samples: Samples) -> Samples:
    """Scaled so that the loudest 100 ms has unit power."""
    return samples / float(np.sqrt(uniform_filter1d(_frame_power(samples), 6).max() + 1e-16))


def _unit_mean(samples: Samples) -> Samples:
    return samples / float(np.sqrt(_frame_power(samples).mean() + 1e-16))


def _audible(speech: Samples, background: Samples) -> NDArray[np.bool_]:
    """Frames near one in which speech comes within 3 dB of the background in some group of bands.

    Calling the others speech would teach the gate to suspect every loud ambience.
    """
    groups = (2 * speech - background).reshape(FRAMES, -1, 4).sum(-1)
    exposed = (uniform_filter1d(groups, 3, axis=0) > 0).any(-1)
    near: NDArray[np.bool_] = maximum_filter1d(exposed, 15)
    return near


def _placed(samples: Samples, start: int) -> Samples:
    track = np.zeros(LENGTH, np.float32)
    part = samples[: LENGTH - start]
    track[start : start + len(part)] = part
    return track


class SceneMaker:
    def __init__(self, corpus: Corpus, chance: Chance) -> None:
        self.corpus, self.chance = corpus, chance
        measured = [self._room_spectrum(room) for room in corpus.rooms]
        self.rooms = [chance.pick(measured) for _ in range(IMAGINED_ROOMS)]
        self.rooms += [self._room_spectrum(self._imagined_room()) for _ in range(IMAGINED_ROOMS)]
        self.rooms += [self._resonant(room) for room in self.rooms if chance.happens(0.6)]
        self.ambiences = self._weighted_classes("ambience/", "music/")
        self.events = self._weighted_classes("events/", "human/")

    def _weighted_classes(self, *prefixes: str) -> list[list[Samples]]:
        return [
            clips
            for name, clips in self.corpus.sounds.items()
            if name.startswith(prefixes)
            for _ in range(round(10 * CLASS_WEIGHTS.get(name, 1)))
        ]

    @staticmethod
    def _room_spectrum(response: Samples) -> Spectra:
        spectrum: Spectra = scipy.fft.rfft(response, ROOM_FFT)
        return spectrum

    def _imagined_room(self) -> Samples:
        """A direct path and a decaying tail, for rooms and distances that were not measured."""
        rt60_s = self.chance.log_uniform(0.12, 1.0)
        decay = 10 ** (-3 * np.arange(LONGEST_ROOM, dtype=np.float32) / (rt60_s * RATE))
        response: Samples = self.chance.noise(LONGEST_ROOM) * decay
        response[: self.chance.integers(16, 160)] = 0
        response[0] = np.linalg.norm(response) * self.chance.gain(-10, 12)
        return response

    def _resonant(self, room: Spectra) -> Spectra:
        """Hard little rooms, housings and loudspeakers ring, which makes a vowel like a bark."""
        chance, hz = self.chance, scipy.fft.rfftfreq(ROOM_FFT, 1 / RATE).astype(np.float32)
        response = np.ones_like(room)
        for _ in range(chance.integers(2, 9)):
            centre_hz = chance.log_uniform(150, 4000)
            half_width_hz = centre_hz / chance.log_uniform(6, 60)
            response += chance.gain(3, 20) / (1 + 1j * (hz - centre_hz) / half_width_hz)
        return room * response

    def _in_room(self, samples: Samples, room: Spectra) -> Samples:
        heard: Samples = scipy.fft.irfft(scipy.fft.rfft(samples, ROOM_FFT) * room)[:LENGTH]
        return heard

    def _excerpt(self, clip: Samples, speed: float, length: int = LENGTH) -> Samples:
        """At most `length` samples from a random place, played `speed` times as fast."""
        needed = int(length * speed) + 2
        start = self.chance.integers(max(1, len(clip) - needed + 1))
        part: Samples = soxr.resample(clip[start : start + needed], speed, 1, "QQ")
        return part[:length]

    def _talker(self) -> Samples:
        chance = self.chance
        sung = chance.happens(0.07)
        raised = chance.happens(0.55 if sung else 0.05)
        speed = chance.uniform(1.2, 1.6) if raised else float(np.exp(chance.normal(-0.02, 0.09)))
        start = 0 if chance.happens(0.45) else int(chance.integers(LENGTH * 2 // 3))
        clip = chance.pick(self.corpus.speech)
        # Level by the whole utterance, or an excerpt of its pause would be taken for speech.
        whole = clip[: len(clip) // HOP * HOP]
        speech = self._excerpt(clip, speed, LENGTH - start)
        if chance.happens(0.3):
            speech = speech[chance.integers(len(speech) // 2) :]
        if chance.happens(0.15):
            speech = speech[: int(len(speech) * chance.uniform(0.2, 1))]
        if sung:
            speech = voices.sing(_placed(speech, 0), chance)
        speech = _placed(speech, start)
        if _frame_power(speech).max() < 0.02 * _frame_power(whole).max():
            return self._talker()
        if raised:
            speech = voices.shift_formants(speech, chance.uniform(1, 1.15) / speed)
            speech = speech if sung else voices.strain(speech, chance)
        elif chance.happens(0.06):
            speech = voices.whisper(speech, chance)
        elif chance.happens(0.12):
            speech = voices.shift_formants(speech, chance.log_uniform(0.82, 1.22))
        return _unit_peak(_placed(speech, 0))

    def _speech(self) -> tuple[Samples, Samples]:
        chance = self.chance
        speech, spoken = np.zeros(LENGTH, np.float32), np.zeros(FRAMES, np.float32)
        talkers = chance.choice([0, 1, 2, 4], p=[0.23, 0.6, 0.15, 0.02])
        for index in range(talkers):
            talker = self._talker()
            spoken[_frame_power(talker) > 4e-3] = 1
            speech += talker * (chance.gain(-30, 0) if index else 1)
        if talkers and chance.happens(0.62):
            speech = _unit_peak(self._in_room(speech, chance.pick(self.rooms)))
        return speech, spoken

    def _ambience(self) -> Samples:
        chance = self.chance
        if chance.happens(0.14):
            return _unit_mean(chance.pick(synthetic.AMBIENCES)(LENGTH, chance))
        clip = chance.pick(chance.pick(self.ambiences))
        sound = self._excerpt(clip, chance.log_uniform(0.65, 1.5))
        sound = sound[::-1] if chance.happens(0.15) else sound
        return _unit_mean(np.pad(sound, (0, LENGTH - len(sound)), "reflect"))

    def _event(self, room_chance: float = 0.3) -> Samples:
        chance = self.chance
        start = 0 if chance.happens(0.2) else int(chance.integers(LENGTH * 2 // 3))
        if chance.happens(0.17):
            event = _placed(chance.pick(synthetic.EVENTS)(LENGTH - start, chance), start)
        else:
            clip = chance.pick(chance.pick(self.events))
            sound = self._excerpt(clip, float(np.exp(chance.normal(0, 0.17))), LENGTH - start)
            event = _placed(sound, start)
            # Steps, barks and shots come in series.
            while (start := start + len(sound) + int(chance.integers(RATE // 2))) < LENGTH:
                if chance.happens(0.35):
                    break
                event += _placed(sound, start) * chance.gain(-6, 2)
        if chance.happens(room_chance):
            event = self._in_room(event, chance.pick(self.rooms))
        return _unit_peak(event)

    def _far_sounds(self) -> Samples:
        """Birds and events that barely rise over an ambience, as a faint talker does."""
        chance = self.chance
        sounds = np.zeros(LENGTH, np.float32)
        has_birds = chance.happens(0.4)
        for _ in range(chance.integers(1, 5)):
            sings = has_birds and chance.happens(0.7)
            sound = _unit_peak(synthetic.birdsong(LENGTH, chance)) if sings else self._event(0)
            sounds += np.roll(sound, chance.integers(LENGTH)) * chance.gain(-12, 0)
        return _unit_peak(self._in_room(sounds, chance.pick(self.rooms)))

    def _background(self) -> Samples:
        """Speech peaks at unit power here, which puts its mean near -7 dB."""
        chance = self.chance
        ambience = self._ambience()
        if chance.happens(0.25):
            ambience = ambience + self._ambience() * chance.gain(-25, 0)
        if chance.happens(0.25):
            ambience = ambience + self._far_sounds() * chance.gain(-18, 6)
        level = chance.gain(-22, 3) if chance.happens(0.7) else chance.gain(-60, -20)
        background = ambience * (level * (chance.gain(0, 8) if chance.happens(0.08) else 1))
        for probability in (0.62, 0.12):
            if chance.happens(probability):
                background += self._event() * float(10 ** (chance.normal(1, 7) / 20))
        return background

    def __call__(self) -> Scene:
        speech, spoken = self._speech()
        sources = np.stack([speech, self._background()])
        # The features ignore gain, but a scene that follows another then starts with a jump.
        sources *= float(10 ** (self.chance.normal(0, 16) / 20))
        camera.transmit(sources, self.chance)
        spectra = stft(sources)
        camera.colour(spectra, self.chance)
        speech_power, background_power = band_power(spectra)
        spoken *= speech_power.any(-1) & _audible(speech_power, background_power)
        near_speech = maximum_filter1d(spoken, EARLY_FRAMES + 3, origin=1 - EARLY_FRAMES // 2)
        mixture_power = band_power(spectra[0] + spectra[1])
        return Scene(speech_power, background_power, mixture_power, near_speech)
