"""The network: a convolutional U-net over frequency around one LSTM.

The library runs the same layers a frame at a time, and a test holds it to this file.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional

from tools.training.features import FEATURES

LOOK_AHEAD = 10
"""Both outputs describe the frame this many frames before the newest input."""
EARLY_TAP = 3
"""The decoder also reads the memory as it stood this many frames after the frame it describes."""
MEMORY = 128
SHARE_POSITIONS = 8

Memory = tuple[Tensor, Tensor]


def _delayed(x: Tensor, frames: int) -> Tensor:
    """Time is the second axis."""
    return torch.cat([torch.zeros_like(x[:, :frames]), x[:, :-frames]], 1) if frames else x


class BandLayer(nn.Module):
    """A convolution over (streams, frames, bands, channels) that looks only back in time."""

    def __init__(
        self, inputs: int, outputs: int, frames: int, bands: int, stride: int, dilation: int = 1
    ) -> None:
        super().__init__()
        self.shape = (outputs, frames, bands, inputs)
        self.stride, self.dilation = stride, dilation
        self.taps = nn.Linear(frames * bands * inputs, outputs)
        nn.init.kaiming_normal_(self.taps.weight)

    def forward(self, x: Tensor) -> Tensor:
        _, frames, bands, _ = self.shape
        # Padding time inside the convolution would put oneDNN on a path three times slower.
        if frames > 1:
            x = functional.pad(x, (0, 0, 0, 0, (frames - 1) * self.dilation, 0))
        y = functional.conv2d(
            x.permute(0, 3, 1, 2),
            self.taps.weight.view(self.shape).permute(0, 3, 1, 2),
            self.taps.bias,
            stride=(1, self.stride),
            padding=(0, bands // 2),
            dilation=(self.dilation, 1),
        )
        return y.permute(0, 2, 3, 1)


class Network(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.down1 = BandLayer(FEATURES, 16, frames=3, bands=5, stride=2)
        self.down2 = BandLayer(16, 16, frames=2, bands=3, stride=2, dilation=2)
        self.down3 = BandLayer(16, 32, frames=2, bands=3, stride=2, dilation=3)
        self.squeeze = nn.Linear(16 * 32, 96)
        self.memory = nn.LSTM(96, MEMORY, batch_first=True)
        self.presence = nn.Linear(MEMORY, 1)
        self.expand = nn.Linear(2 * MEMORY, 16 * 16)
        self.up3 = BandLayer(16 + 32, 32, frames=1, bands=3, stride=1)
        self.up2 = BandLayer(16 + 16, 32, frames=1, bands=3, stride=1)
        self.share = nn.Linear(16 + 16, 2)
        with torch.no_grad():
            self.memory.get_parameter("bias_hh_l0")[MEMORY : 2 * MEMORY] += 1.5

    def encode(self, features: Tensor) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        fine = self.down1(features).relu()
        middle = self.down2(fine).relu()
        coarse = self.down3(middle).relu()
        return fine, middle, coarse, self.squeeze(coarse.flatten(2))

    def decode(self, fine: Tensor, middle: Tensor, coarse: Tensor, state: Tensor) -> Tensor:
        """Each skip is read at the delay that centres its span of frames on the one described."""
        taps = torch.cat([state, _delayed(state, LOOK_AHEAD - EARLY_TAP)], -1)
        x = self.expand(taps).relu().unflatten(2, (16, 16))
        # Each step up splits a band's channels between the two finer bands that it covers.
        x = self.up3(torch.cat([x, _delayed(coarse, LOOK_AHEAD - 4)], -1)).relu()
        x = x.reshape(middle.shape)
        x = self.up2(torch.cat([x, _delayed(middle, LOOK_AHEAD - 2)], -1)).relu()
        weight, bias = self.share_side_by_side()
        rows = (*x.shape[:2], -1, weight.shape[1] // 2)
        from_below, from_skip = weight.chunk(2, 1)
        skip = _delayed(functional.linear(fine.reshape(rows), from_skip), LOOK_AHEAD - 1)
        return (functional.linear(x.reshape(rows), from_below, bias) + skip).flatten(2)

    def share_side_by_side(self) -> tuple[Tensor, Tensor]:
        """The last layer for several positions at once, since two outputs fill no vector."""
        halves = self.share.weight.chunk(2, 1)
        blocks = [torch.block_diag(*[half] * SHARE_POSITIONS) for half in halves]
        return torch.cat(blocks, 1), self.share.bias.repeat(SHARE_POSITIONS)

    def forward(self, features: Tensor, memory: Memory | None) -> tuple[Tensor, Tensor, Memory]:
        """Logits of the background's share of each band and of speech, and the memory after."""
        fine, middle, coarse, summary = self.encode(features)
        # A GPU would run it in half precision, in which its gradients vanish.
        with torch.autocast("cuda", enabled=False):
            state, after = self.memory(summary.float(), memory)
        return self.decode(fine, middle, coarse, state), self.presence(state)[..., 0], after
