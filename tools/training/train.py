"""Trains the network. Run it again with the same folder to resume."""

import argparse
import time
from contextlib import closing
from pathlib import Path

import torch

from tools.training.corpus import load_corpus
from tools.training.network import Network
from tools.training.supply import Supply
from tools.training.trainer import Trainer
from tools.training.weights import ROOT, WEIGHTS, unpack_weights

DECAY_SHARE = 0.6
KEPT_BATCHES = 128
# The clock is read only when the device has caught up, after this many steps.
ROUND_STEPS = 10
REPORT_STEPS = 200


def _options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="folder with speech/, sounds/ and rooms/")
    parser.add_argument("run", type=Path, help="folder for the checkpoint")
    parser.add_argument("--also", type=Path, action="append", default=[], help="another corpus")
    parser.add_argument("--minutes", type=float, default=120, help="in all, over every resumption")
    parser.add_argument("--rate", type=float, default=3e-3, help="peak learning rate")
    parser.add_argument("--batch", type=int, default=16, help="scenes in a step")
    parser.add_argument("--device", type=torch.device, default="cpu", help="or cuda")
    parser.add_argument("--workers", type=int, default=1, help="processes that make scenes")
    parser.add_argument("--from-library", action="store_true", help="start from its weights")
    parser.add_argument("--seed", type=int, default=0, help="another one draws other scenes")
    options = parser.parse_args()
    if min(options.batch, options.workers) < 1:
        parser.error("--batch and --workers must be at least 1")
    return options


def train(trainer: Trainer, supply: Supply, minutes: float, peak_rate: float) -> None:
    size, losses = len(trainer.batch.features), []
    while (left := 1 - trainer.minutes / minutes) > 0:
        began = time.monotonic()
        rate = peak_rate * min(1, left / DECAY_SHARE)
        steps = [trainer.step(supply.draw(size), rate) for _ in range(ROUND_STEPS)]
        losses.append(torch.stack(steps).cpu())
        trainer.minutes += (time.monotonic() - began) / 60
        if len(losses) * ROUND_STEPS >= REPORT_STEPS:
            band_loss, presence_loss = torch.cat(losses).mean(0)
            progress = f"step {trainer.steps}, {trainer.minutes:.1f} min, {supply.made} scenes made"
            print(f"{progress}: share {band_loss:.4f}, presence {presence_loss:.4f}", flush=True)
            losses.clear()
            trainer.save()
    trainer.save()


def main() -> None:
    options = _options()
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    torch.set_float32_matmul_precision("high")
    torch.backends.cudnn.benchmark = True
    torch.manual_seed(options.seed)
    options.run.mkdir(parents=True, exist_ok=True)
    checkpoint = options.run / "checkpoint.pt"
    steps_done = torch.load(checkpoint, "cpu")["steps"] if checkpoint.exists() else 0

    corpus = load_corpus(options.corpus)
    for folder in options.also:
        corpus.add(load_corpus(folder))
    kept = KEPT_BATCHES * options.batch
    supply = Supply(corpus, (steps_done, options.seed), options.workers, kept, options.device)
    start = unpack_weights((ROOT / WEIGHTS).read_bytes()) if options.from_library else Network()
    with closing(supply):
        trainer = Trainer(checkpoint, start, supply.draw(options.batch))
        train(trainer, supply, options.minutes, options.rate)


if __name__ == "__main__":
    main()
