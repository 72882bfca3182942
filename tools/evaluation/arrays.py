"""Scenes for several microphones. Their signals have a column for each."""

import itertools
from dataclasses import replace

import numpy as np
import scipy.fft
import soundfile
import soxr
from scipy.signal import bilinear, fftconvolve, lfilter

from tools.evaluation.scenes import LEAD, RATE, SPEECH_RMS, TAIL, Scene, Scenes, Signal

SOUND_M_PER_S = 343
SPACING_M = 0.1
TALKER_DEGREES = -59
# Without any, a separator could exploit differences that no real microphone resolves.
SELF_NOISE_DB = -45

HALL_M = np.array([20, 25, 4])
CAMERA_M = np.array([0.1, 12.5, 2.7])
HEAD_RADIUS_M = 0.08
REFLECTION = 0.7
MOST_REFLECTIONS = 3
# Towards the camera, back a little, round a rectangle and away again, in ten seconds.
WALK_M = np.array([[12, 0], [2, 0], [4, 0], [4, 3], [7, 3], [7, -3], [4, -3], [4, 0], [12, 0]])
WALK_S = 10
DIFFUSE_DIRECTIONS = 12
OVERSAMPLING = 8


def first_channel(scene: Scene) -> Scene:
    return replace(scene, speech=scene.speech[:, 0], background=scene.background[:, 0])


def _levelled(talker: Signal, background: Signal, snr_db: float, transcript: str) -> Scene:
    """Levels are those at the first microphone."""
    talker = talker * SPEECH_RMS / talker[LEAD:-TAIL, 0].std()
    background = background * SPEECH_RMS * 10 ** (-snr_db / 20) / background[:, 0].std()
    return Scene(talker, background, transcript)


def _with_self_noise(scene: Scene, seed: int) -> Scene:
    level = SPEECH_RMS * 10 ** (SELF_NOISE_DB / 20)
    noise = np.random.default_rng(seed).normal(0, level, scene.speech.shape)
    return replace(scene, background=scene.background + noise)


def _delayed(signal: Signal, seconds: float) -> Signal:
    turns = scipy.fft.rfftfreq(len(signal), 1 / RATE) * seconds
    spectrum = scipy.fft.rfft(signal) * np.exp(-2j * np.pi * turns)
    return np.asarray(scipy.fft.irfft(spectrum, len(signal)))


def _on_head(signal: Signal, arrivals: list[Signal], gains: list[float]) -> Signal:
    """Brown and Duda's sphere, with a microphone on either side. Each arrival is the source's
    place against the head, in metres, at evenly spaced moments."""
    fine = soxr.resample(signal, RATE, OVERSAMPLING * RATE)
    times = np.arange(len(signal)) / RATE
    high_pass = bilinear([1, 0], [1, 2 * SOUND_M_PER_S / HEAD_RADIUS_M], RATE)
    ears = []
    for side in (1, -1):
        plain, shadow = np.zeros((2, len(signal)))
        for place, gain in zip(arrivals, gains, strict=True):
            distance = np.linalg.norm(place, axis=1)
            angle = np.arccos(side * place[:, 1] / distance)
            around = np.where(angle < np.pi / 2, -np.cos(angle), angle - np.pi / 2)
            brightness = 0.05 + 0.95 * np.cos(angle * 180 / 150)
            delay, level, excess = (
                np.interp(times, np.linspace(0, times[-1], len(place)), values)
                for values in (distance + HEAD_RADIUS_M * around, gain / distance, brightness)
            )
            sent = np.round((times - delay / SOUND_M_PER_S) * OVERSAMPLING * RATE).astype(int)
            heard = level * fine.take(sent, mode="wrap")
            plain += heard
            shadow += excess * heard
        ears.append(plain + lfilter(*high_pass, shadow))
    return np.stack(ears, 1)


def _walking(speech: Signal) -> Signal:
    """The image sources of a shoebox."""
    walked = np.append(0, np.linalg.norm(np.diff(WALK_M, axis=0), axis=1).cumsum())
    along = np.arange(0, len(speech) / RATE, 0.02) % WALK_S / WALK_S * walked[-1]
    floor_plan = [np.interp(along, walked, WALK_M[:, axis]) + CAMERA_M[axis] for axis in (0, 1)]
    path = np.stack([*floor_plan, np.full(len(along), 1.6)], 1)
    steps = range(-MOST_REFLECTIONS, MOST_REFLECTIONS + 1)
    cells = [np.array(cell) for cell in itertools.product(steps, repeat=3)]
    cells = [cell for cell in cells if np.abs(cell).sum() <= MOST_REFLECTIONS]
    images = [cell * HALL_M + np.where(cell % 2, HALL_M - path, path) - CAMERA_M for cell in cells]
    return _on_head(speech, images, [REFLECTION ** np.abs(cell).sum() for cell in cells])


def _all_around(ambience: Signal, length: int) -> Signal:
    """Another part of the recording from each direction."""
    heard = np.zeros((length, 2))
    for index in range(DIFFUSE_DIRECTIONS):
        share = (index + 0.5) / DIFFUSE_DIRECTIONS
        place = 10 * np.array([[np.cos(2 * np.pi * share), np.sin(2 * np.pi * share), 0]] * 2)
        part = np.resize(np.roll(ambience, int(share * len(ambience))), length)
        heard += _on_head(part, [place], [1])
    return heard


class ArrayScenes:
    """The talkers and ambiences of `scenes`, in the settings of Örnberg's three data sets."""

    def __init__(self, scenes: Scenes) -> None:
        self.scenes = scenes

    def _sources(self, index: int) -> tuple[Signal, Signal, str]:
        speech = np.pad(self.scenes.utterance(index), (LEAD, TAIL))
        ambience = self.scenes.ambiences[index % len(self.scenes.ambiences)]
        return speech, ambience, self.scenes.utterances[index]["transcript"]

    def free_field(self, index: int, snr_db: float) -> Scene:
        """A distant talker, and a background that is the same in both microphones."""
        speech, ambience, transcript = self._sources(index)
        lag_s = -SPACING_M * np.sin(np.radians(TALKER_DEGREES)) / SOUND_M_PER_S
        talker = np.stack([speech, _delayed(speech, lag_s)], 1)
        background = np.resize(ambience, len(speech))[:, None].repeat(2, 1)
        return _levelled(talker, background, snr_db, transcript)

    def moving(self, index: int, snr_db: float) -> Scene:
        speech, ambience, transcript = self._sources(index)
        scene = _levelled(_walking(speech), _all_around(ambience, len(speech)), snr_db, transcript)
        return _with_self_noise(scene, index)

    def measured(self, index: int, snr_db: float, positions: str) -> Scene:
        """The talker and the background stand at two of the positions that the glob finds."""
        speech, ambience, transcript = self._sources(index)
        paths = sorted((self.scenes.folder / "rooms/multi").glob(positions))
        if len(paths) < 2:
            raise FileNotFoundError(f"rooms/multi/{positions} must match two files or more")
        chosen = np.random.default_rng(index).choice(len(paths), 2, replace=False)
        talker, background = (
            fftconvolve(source[:, None], soundfile.read(paths[i])[0][: RATE // 2], axes=0)
            for source, i in zip((speech, np.resize(ambience, len(speech))), chosen, strict=True)
        )
        scene = _levelled(talker[: len(speech)], background[: len(speech)], snr_db, transcript)
        return _with_self_noise(scene, index)
