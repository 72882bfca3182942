"""A small network that an attacker trains to read something from our output's spectrogram."""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor, nn

from tools.evaluation.scenes import Signal
from tools.training.features import BANDS, band_power, stft

WIDTH = 96
BATCH = 32
PEAK_RATE = 4e-3


def log_bands(audio: Signal) -> Tensor:
    """By band and frame."""
    return torch.from_numpy(np.log10(band_power(stft(audio.astype(np.float32))) + 1e-9).T)


def against_floor(levels: Tensor) -> Tensor:
    """Whatever is not steady stands out, and so does whatever is steadier than the scene."""
    return levels - levels.median(-1, keepdim=True).values


class Reader(nn.Module):
    """Dilated convolutions over half a second, with `outputs` values for each frame."""

    def __init__(self, outputs: int) -> None:
        super().__init__()
        self.first = nn.Conv1d(2 * BANDS, WIDTH, 1)
        self.blocks = nn.ModuleList(
            nn.Sequential(
                nn.BatchNorm1d(WIDTH), nn.ReLU(), nn.Conv1d(WIDTH, WIDTH, 3, 1, step, step)
            )
            for step in (1, 2, 4, 8)
        )
        self.last = nn.Sequential(nn.BatchNorm1d(WIDTH), nn.ReLU(), nn.Conv1d(WIDTH, outputs, 1))

    def forward(self, levels: Tensor) -> Tensor:
        relative = against_floor(levels)
        x = self.first(torch.cat([relative.relu(), (-relative).relu()], 1))
        for block in self.blocks:
            x = x + block(x)
        values: Tensor = self.last(x)
        return values


def fit(model: nn.Module, loss_of: Callable[[Tensor], Tensor], examples: int, steps: int) -> None:
    """`loss_of` takes the indices of a batch."""
    optimiser = torch.optim.AdamW(model.parameters(), weight_decay=0.1)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, PEAK_RATE, total_steps=steps)
    model.train()
    for _ in range(steps):
        optimiser.zero_grad()
        torch.autograd.backward(loss_of(torch.randint(examples, (BATCH,))))
        optimiser.step()
        schedule.step()
    model.eval()
