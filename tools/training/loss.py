"""What a wrong estimate of the background's share costs."""

import torch
from torch import Tensor
from torch.nn import functional

from tools.training.features import BAND_WIDTHS

HALF_SECOND_FRAMES = 31
SPEECH_ENERGY_PRICE = 0.35
BACKGROUND_ENERGY_PRICE = 0.15
# One cell counts for no more than this many average ones, which steadies the gradient.
LARGEST_WEIGHT = 150
# A smooth form of the scrub's ramp from replaced to kept.
KEEP_LOG_ODDS = 1.15
KEEP_STEEPNESS = 2
# Shares of a half second of speech, and of a scene's background.
HARMLESS_LEAK = 0.1
HARMLESS_LOSS = 0.2
LEAKED_WORD_PRICE = 1.5
LOST_EVENT_PRICE = 1.5


def _relative(values: Tensor) -> Tensor:
    return values / (values.mean((1, 2), keepdim=True) + 1e-20)


def _over_half_seconds(values: Tensor) -> Tensor:
    by_frame = values.mean(2)[:, None]
    means = functional.avg_pool1d(by_frame, HALF_SECOND_FRAMES, 1, HALF_SECOND_FRAMES // 2)
    return means.transpose(1, 2)


def _relative_to_half_second(energy: Tensor) -> Tensor:
    """A faint word counts as much as a loud one, down to 10 dB under the scene's speech."""
    local = _over_half_seconds(energy)
    return energy / (local + 0.1 * local.amax(1, keepdim=True) + 1e-20)


def _decision_cost(logits: Tensor, leaked: Tensor, lost: Tensor) -> Tensor:
    """For each scene, how near the scrub comes to passing a word or to losing an event."""
    kept = torch.sigmoid(KEEP_STEEPNESS * (logits - KEEP_LOG_ODDS))
    worst_leak = _over_half_seconds(kept * leaked).amax((1, 2))
    loss = ((1 - kept) * lost).mean((1, 2))
    words = (worst_leak - HARMLESS_LEAK).relu().square()
    return LEAKED_WORD_PRICE * words + LOST_EVENT_PRICE * (loss - HARMLESS_LOSS).relu().square()


def share_loss(logits: Tensor, speech: Tensor, background: Tensor) -> tuple[Tensor, Tensor]:
    """Cross-entropy against the true share, and each scene's cost for what the scrub would do.

    The inputs are band powers by (scene, frame, band). Quiet cells carry words and loud ones carry
    events, so the weight has a term for each. On top, keeping a cell costs the speech energy in it,
    and replacing one costs the background energy.
    """
    share = (background + 1e-20) / (speech + background + 1e-20)
    loudness = _relative(speech + background).sqrt()
    weight = (_relative(loudness) + _relative(loudness.sqrt())) / 2
    widths = torch.from_numpy(BAND_WIDTHS).float()
    # Speech that a much louder sound covers is no leak.
    exposed = (5 * (1 - share)).clamp(max=1)
    leaked = _relative_to_half_second(speech * widths).clamp(max=LARGEST_WEIGHT) * exposed
    lost = _relative(background * widths).clamp(max=LARGEST_WEIGHT) * share**2
    to_keep = weight * share + BACKGROUND_ENERGY_PRICE * lost
    total = to_keep + weight * (1 - share) + SPEECH_ENERGY_PRICE * leaked
    cross_entropy = (total * functional.softplus(logits) - to_keep * logits).mean()
    return cross_entropy, _decision_cost(logits, leaked, lost)
