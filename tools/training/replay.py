"""Scenes to train on again. A word or an event goes wrong in only a few scenes of a hundred."""

import numpy as np
from numpy.typing import NDArray

from tools.training.chance import Chance
from tools.training.features import BANDS, Samples
from tools.training.scenes import Scene

CAPACITY = 8000
# Even a scene without a mistake comes back now and then.
LEAST_COST = 0.01
# Some scenes cannot be got right, and must not take the place of those that can.
LARGEST_COST = 0.4
FADING = 0.7
REMIX_DB = 3


class Replay:
    """The latest scenes, drawn by what their mistakes cost when they were last heard."""

    def __init__(self, chance: Chance) -> None:
        self.chance = chance
        self.scenes: dict[int, Scene] = {}
        self.urgency = np.zeros(CAPACITY)
        self.repeats = np.zeros(CAPACITY)
        self.added = 0

    def add(self, scene: Scene) -> int:
        slot = self.added % CAPACITY
        self.scenes[slot], self.urgency[slot], self.repeats[slot] = scene, LEAST_COST, 0
        self.added += 1
        return slot

    def draw(self, count: int) -> list[int]:
        slots: NDArray[np.int64] = self.chance.choice(
            CAPACITY, count, p=self.urgency / self.urgency.sum()
        )
        return list(map(int, slots))

    def remixed(self, slot: int) -> Scene:
        """At other levels and in other colours, or the network would learn the scene by heart."""
        scene = self.scenes[slot]
        ours, theirs = (10 ** (REMIX_DB / 20 * self.chance.curve(BANDS, 9)) for _ in range(2))
        ours *= self.chance.gain(-REMIX_DB, REMIX_DB)
        interference = ours * theirs * (scene.mixture - scene.speech - scene.background)
        speech, background = ours**2 * scene.speech, theirs**2 * scene.background
        mixture = np.maximum(speech + background + interference, 0)
        return Scene(speech, background, mixture, scene.near_speech)

    def rate(self, slots: list[int], costs: Samples) -> None:
        self.urgency[slots] = (
            np.clip(costs, LEAST_COST, LARGEST_COST) * FADING ** self.repeats[slots]
        )
        self.repeats[slots] += 1
