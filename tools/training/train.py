"""Trains the network on one core. Run it again with the same folder to resume."""

import argparse
import time
import zlib
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn

from tools.training.chance import Chance
from tools.training.corpus import load_corpus
from tools.training.features import FeatureTracker
from tools.training.loss import share_loss
from tools.training.network import LOOK_AHEAD, MEMORY, Network
from tools.training.scenes import Scene, SceneMaker
from tools.training.soap import Soap
from tools.training.weights import ROOT, WEIGHTS, unpack_weights

BATCH = 16
WARM_UP_STEPS = 100
DECAY_SHARE = 0.6
WEIGHT_DECAY = 0.05
REPORT_STEPS = 200
# Some scenes follow the one before without a restart, as in a stream that runs for days.
CONTINUE_CHANCE = 0.4
PRESENCE_WEIGHT = 0.25


def _stacked(scenes: list[Scene], field: str) -> Tensor:
    """Only the frames that the network has described by the scene's end."""
    return torch.from_numpy(np.stack([getattr(scene, field)[:-LOOK_AHEAD] for scene in scenes]))


class Trainer:
    def __init__(self, checkpoint: Path, start: Network) -> None:
        self.checkpoint = checkpoint
        self.network = start
        self.average = AveragedModel(self.network, multi_avg_fn=get_ema_multi_avg_fn(0.997))
        self.optimiser = Soap(self.network.parameters(), WEIGHT_DECAY)
        self.tracker = FeatureTracker(BATCH)
        self.memory = torch.zeros(1, BATCH, MEMORY), torch.zeros(1, BATCH, MEMORY)
        self.steps, self.minutes = 0, 0.0
        if checkpoint.exists():
            self._resume()

    def _resume(self) -> None:
        saved = torch.load(self.checkpoint)
        self.network.load_state_dict(saved["network"])
        self.average.module.load_state_dict(saved["average"])
        self.average.n_averaged.fill_(saved["steps"])
        self.optimiser.state = saved["optimiser"]
        self.steps, self.minutes = saved["steps"], saved["minutes"]

    def save(self) -> None:
        partial = self.checkpoint.with_suffix(".partial")
        saved = {
            "network": self.network.state_dict(),
            "average": self.average.module.state_dict(),
            "optimiser": self.optimiser.state,
            "steps": self.steps,
            "minutes": self.minutes,
        }
        torch.save(saved, partial)
        partial.replace(self.checkpoint)

    def step(self, scenes: list[Scene], chance: Chance, rate: float) -> tuple[float, float]:
        continues = chance.random(BATCH) < CONTINUE_CHANCE
        self.tracker.restart(~continues)
        features = torch.from_numpy(self.tracker(np.stack([scene.mixture for scene in scenes])))
        carried = torch.from_numpy(continues)[:, None]
        hidden, cell = (part.detach().float() * carried for part in self.memory)
        with torch.autocast("cpu"):
            share, presence, self.memory = self.network(features.bfloat16(), (hidden, cell))
        band_loss = share_loss(
            share[:, LOOK_AHEAD:].float(),
            _stacked(scenes, "speech"),
            _stacked(scenes, "background"),
        )
        presence_loss = functional.binary_cross_entropy_with_logits(
            presence[:, LOOK_AHEAD:].float(), _stacked(scenes, "near_speech")
        )
        self.network.zero_grad()
        torch.autograd.backward(band_loss + PRESENCE_WEIGHT * presence_loss)
        torch.nn.utils.clip_grad_norm_(self.network.parameters(), 1, error_if_nonfinite=True)
        self.optimiser.step(rate * min(1, (self.steps + 1) / WARM_UP_STEPS), self.steps)
        self.average.update_parameters(self.network)
        self.steps += 1
        return band_loss.item(), presence_loss.item()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="folder with speech/, sounds/ and rooms/")
    parser.add_argument("run", type=Path, help="folder for the checkpoint and the decoded corpus")
    parser.add_argument("--also", type=Path, action="append", default=[], help="another corpus")
    parser.add_argument("--minutes", type=float, default=120, help="in all, over every resumption")
    parser.add_argument("--rate", type=float, default=3e-3, help="peak learning rate")
    parser.add_argument("--from-library", action="store_true", help="start from its weights")
    parser.add_argument("--seed", type=int, default=0, help="another one draws other scenes")
    arguments = parser.parse_args()

    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    torch.manual_seed(arguments.seed)
    arguments.run.mkdir(parents=True, exist_ok=True)
    start = unpack_weights((ROOT / WEIGHTS).read_bytes()) if arguments.from_library else Network()
    trainer = Trainer(arguments.run / "checkpoint.pt", start)
    chance = Chance(trainer.steps, arguments.seed)
    corpus = load_corpus(arguments.corpus, arguments.run / "corpus.pickle")
    for folder in arguments.also:
        place = zlib.crc32(bytes(folder.resolve()))
        corpus.add(load_corpus(folder, arguments.run / f"corpus-{place:08x}.pickle"))
    make_scene = SceneMaker(corpus, chance)
    losses = []
    while (left := 1 - trainer.minutes / arguments.minutes) > 0:
        began = time.monotonic()
        rate = arguments.rate * min(1, left / DECAY_SHARE)
        losses.append(trainer.step([make_scene() for _ in range(BATCH)], chance, rate))
        trainer.minutes += (time.monotonic() - began) / 60
        if trainer.steps % REPORT_STEPS == 0:
            band_loss, presence_loss = np.mean(losses, 0)
            progress = f"step {trainer.steps}, {trainer.minutes:.1f} min"
            print(f"{progress}: share {band_loss:.4f}, presence {presence_loss:.4f}", flush=True)
            losses.clear()
            trainer.save()
    trainer.save()


if __name__ == "__main__":
    main()
