"""What a wrong estimate of the background's share costs."""

from functools import cache

import torch
from torch import Tensor
from torch.nn import functional

from tools.training.features import BAND_WIDTHS

HALF_SECOND_FRAMES = 31
SPEECH_ENERGY_PRICE = 0.35
BACKGROUND_ENERGY_PRICE = 0.15
# One cell counts for no more than this many average ones, which steadies the gradient.
LARGEST_WEIGHT = 150


@cache
def _band_widths(device: torch.device) -> Tensor:
    return torch.from_numpy(BAND_WIDTHS).float().to(device)


def _relative(values: Tensor) -> Tensor:
    return values / (values.mean((1, 2), keepdim=True) + 1e-20)


def _relative_to_half_second(energy: Tensor) -> Tensor:
    """A faint word counts as much as a loud one, down to 10 dB under the scene's speech."""
    by_frame = energy.mean(2)[:, None]
    local = functional.avg_pool1d(by_frame, HALF_SECOND_FRAMES, 1, HALF_SECOND_FRAMES // 2)
    return energy / (local + 0.1 * local.amax(2, keepdim=True) + 1e-20).transpose(1, 2)


def share_loss(logits: Tensor, speech: Tensor, background: Tensor) -> Tensor:
    """Cross-entropy against the true share, from band powers by (scene, frame, band).

    Quiet cells carry words and loud ones carry events, so the weight has a term for each. On top,
    keeping a cell costs the speech energy in it, and replacing one costs the background energy.
    """
    share = (background + 1e-20) / (speech + background + 1e-20)
    loudness = _relative(speech + background).sqrt()
    weight = (_relative(loudness) + _relative(loudness.sqrt())) / 2
    widths = _band_widths(logits.device)
    # Speech that a much louder sound covers is no leak.
    exposed = (5 * (1 - share)).clamp(max=1)
    leaked = _relative_to_half_second(speech * widths).clamp(max=LARGEST_WEIGHT) * exposed
    lost = _relative(background * widths).clamp(max=LARGEST_WEIGHT) * share**2
    to_keep = weight * share + BACKGROUND_ENERGY_PRICE * lost
    total = to_keep + weight * (1 - share) + SPEECH_ENERGY_PRICE * leaked
    return (total * functional.softplus(logits) - to_keep * logits).mean()
