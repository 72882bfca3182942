"""Scenes for training, made on other cores and kept on the device that trains."""

import threading
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.utils.data import DataLoader, IterableDataset, get_worker_info

from tools.training.chance import Chance
from tools.training.corpus import Corpus
from tools.training.features import FeatureTracker
from tools.training.network import LOOK_AHEAD
from tools.training.scenes import SceneMaker

DELIVERY = 64
# Some scenes start with the references and the memory that other scenes left, as in a stream that
# runs for days.
CONTINUE_CHANCE = 0.4


class Batch(NamedTuple):
    """By scene. The targets are for the frames that the network has described by its end."""

    features: Tensor
    continues: Tensor
    speech: Tensor
    background: Tensor
    near_speech: Tensor


def batches(corpus: Corpus, chance: Chance, size: int) -> Iterator[Batch]:
    make_scene, tracker = SceneMaker(corpus, chance), FeatureTracker(size)
    while True:
        scenes = [make_scene() for _ in range(size)]
        continues = chance.random(size) < CONTINUE_CHANCE
        tracker.restart(~continues)
        features = tracker(np.stack([scene.mixture for scene in scenes]))
        targets = [
            np.stack([getattr(scene, name)[:-LOOK_AHEAD] for scene in scenes])
            for name in ("speech", "background", "near_speech")
        ]
        yield Batch(*(torch.from_numpy(x).bfloat16() for x in (features, continues, *targets)))


class _Deliveries(IterableDataset[Batch]):
    def __init__(self, corpus: Corpus, seed: tuple[int, ...]) -> None:
        self.corpus, self.seed = corpus, seed

    def __iter__(self) -> Iterator[Batch]:
        worker = get_worker_info()
        assert worker is not None
        return batches(self.corpus, Chance(*self.seed, worker.id), DELIVERY)


class Supply:
    """Keeps the newest scenes. Batches are drawn from them, and never wait for new ones."""

    def __init__(
        self, corpus: Corpus, seed: tuple[int, ...], workers: int, kept: int, device: torch.device
    ) -> None:
        loader = DataLoader(
            _Deliveries(corpus, seed), None, num_workers=workers, pin_memory=device.type == "cuda"
        )
        self.deliveries: Iterator[Batch] = iter(loader)
        first = next(self.deliveries)
        self.room = -(-kept // DELIVERY) * DELIVERY
        self.kept = Batch(*(x.new_empty(self.room, *x.shape[1:], device=device) for x in first))
        self.made = 0
        self.lock, self.closed = threading.Lock(), False
        self._store(first)
        self.receiver = threading.Thread(target=self._receive, daemon=True)
        self.receiver.start()

    def _store(self, delivery: Batch) -> None:
        with self.lock:
            for kept, new in zip(self.kept, delivery, strict=True):
                kept.narrow(0, self.made % self.room, DELIVERY).copy_(new, non_blocking=True)
            self.made += DELIVERY

    def _receive(self) -> None:
        while not self.closed:
            self._store(next(self.deliveries))

    def close(self) -> None:
        self.closed = True
        self.receiver.join()
        del self.deliveries

    def draw(self, size: int) -> Batch:
        if not self.receiver.is_alive():
            raise RuntimeError("no more scenes are being made")
        with self.lock:
            filled = min(self.made, self.room)
            chosen = torch.randint(filled, (size,), device=self.kept.features.device)
            return Batch(*(kept[chosen] for kept in self.kept))
