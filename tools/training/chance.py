"""Random draws that the scene generators share."""

from collections.abc import Sequence
from typing import TypeVar

import numpy as np

from tools.training.features import Samples

Item = TypeVar("Item")


class Chance(np.random.Generator):
    def __init__(self, *seed: int) -> None:
        super().__init__(np.random.PCG64(seed))

    def happens(self, probability: float) -> bool:
        return self.random() < probability

    def pick(self, items: Sequence[Item]) -> Item:
        return items[int(self.integers(len(items)))]

    def log_uniform(self, low: float, high: float) -> float:
        return float(low * (high / low) ** self.random())

    def gain(self, low_db: float, high_db: float) -> float:
        return float(10 ** (self.uniform(low_db, high_db) / 20))

    def noise(self, *shape: int) -> Samples:
        return self.standard_normal(shape, np.float32)

    def curve(self, length: int, knots: int) -> Samples:
        """Straight lines between `knots` normal draws."""
        position = np.linspace(0, knots - 1, length)
        return np.interp(position, np.arange(knots), self.noise(knots)).astype(np.float32)
