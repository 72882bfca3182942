"""The library's weights file: the bytes of `model::Weights` in lib/speechprivacy/detect/model.h."""

import io
from pathlib import Path

import torch
from torch import Tensor
from torch.nn import functional

from tools.training.network import Network

ROOT = Path(__file__).parents[2]
WEIGHTS = Path("lib/speechprivacy/detect/weights.bin")

ACTIVATION_ONE = 512
OUTPUT_BLOCK = 16


def _skip_last(weight: Tensor) -> Tensor:
    """The library reads three bands from below, then three of the skip, not band by band."""
    by_band = weight.view(len(weight), 3, -1)
    return torch.cat([by_band[..., :16].flatten(1), by_band[..., 16:].flatten(1)], 1)


@torch.no_grad()
def _layers(network: Network) -> list[tuple[Tensor, Tensor]]:
    """Weights and biases as the library arranges them, with outputs padded to a whole block."""
    state = network.state_dict()

    def layer(name: str) -> tuple[Tensor, Tensor]:
        return state[f"{name}.weight"], state[f"{name}.bias"]

    down1, down1_bias = layer("down1.taps")
    up3, up3_bias = layer("up3.taps")
    up2, up2_bias = layer("up2.taps")
    layers = [
        (functional.pad(down1.view(len(down1), 3, -1), (0, 1)).flatten(1), down1_bias),
        layer("down2.taps"),
        layer("down3.taps"),
        layer("squeeze"),
        (
            torch.cat([state["memory.weight_ih_l0"], state["memory.weight_hh_l0"]], 1),
            state["memory.bias_ih_l0"] + state["memory.bias_hh_l0"],
        ),
        layer("presence"),
        layer("expand"),
        (_skip_last(up3), up3_bias),
        (_skip_last(up2), up2_bias),
        network.share_side_by_side(),
    ]
    padded = []
    for weight, bias in layers:
        spare = -len(weight) % OUTPUT_BLOCK
        padded.append((functional.pad(weight, (0, 0, 0, spare)), functional.pad(bias, (0, spare))))
    return padded


def _interleaved(weight: Tensor) -> Tensor:
    """By block of outputs, then pair of inputs, then output."""
    return weight.view(-1, OUTPUT_BLOCK, weight.shape[1] // 2, 2).transpose(1, 2)


def pack_weights(network: Network) -> bytes:
    parts = []
    for weight, bias in _layers(network):
        scale = weight.abs().amax(1, keepdim=True).clamp(min=1e-12) / 127
        steps = (weight / scale).round().to(torch.int8)
        parts += [scale / ACTIVATION_ONE, bias, _interleaved(steps)]
    return b"".join(part.contiguous().numpy().tobytes() for part in parts)


def unpack_weights(packed: bytes) -> Network:
    """Arranging the parameters' serial numbers shows where each value in the file belongs."""
    network = Network()
    count = sum(parameter.numel() for parameter in network.parameters())
    torch.nn.utils.vector_to_parameters(torch.arange(1.0, count + 1), network.parameters())
    # Number 0 collects the padding. The file holds the memory's two biases as their sum.
    network.state_dict()["memory.bias_ih_l0"].zero_()
    values = torch.zeros(count + 1)
    stream = io.BytesIO(packed)

    def read(length: int, dtype: torch.dtype) -> Tensor:
        return torch.frombuffer(bytearray(stream.read(length * dtype.itemsize)), dtype=dtype)

    for weight, bias in _layers(network):
        scale = read(len(bias), torch.float32) * ACTIVATION_ONE
        values[bias.long()] = read(len(bias), torch.float32)
        scales = _interleaved(scale[:, None].expand_as(weight).contiguous()).flatten()
        values[_interleaved(weight).flatten().long()] = read(weight.numel(), torch.int8) * scales
    torch.nn.utils.vector_to_parameters(values[1:], network.parameters())
    return network
