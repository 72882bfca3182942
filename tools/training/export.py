"""Writes a run's weights into the library, with the reference output that its tests compare."""

import argparse
from pathlib import Path

import numpy as np
import soundfile
import torch
from torch import Tensor
from torch.nn import functional

from tools.training.features import FeatureTracker, band_power, stft
from tools.training.network import Network

ROOT = Path(__file__).parents[2]
WEIGHTS = Path("lib/speechprivacy/detect/weights.bin")
REFERENCE = Path("tests/data/network_reference.bin")
# From Debian's pocketsphinx-testdata. tests/lib/network_test.cpp builds the same input.
REFERENCE_SPEECH = Path(
    "/usr/share/pocketsphinx/test/data/librivox/sense_and_sensibility_01_austen_64kb-0880.wav"
)

# As in lib/speechprivacy/detect/model.h.
ACTIVATION_ONE = 512
OUTPUT_BLOCK = 16
SHARE_POSITIONS = 8


def _row_scale(weight: Tensor) -> Tensor:
    return weight.abs().amax(1, keepdim=True).clamp(min=1e-12) / 127


def _pack(weight: Tensor, bias: Tensor) -> bytes:
    """One `model::Layer`, with outputs padded to a whole block."""
    spare = -len(weight) % OUTPUT_BLOCK
    weight, bias = functional.pad(weight, (0, 0, 0, spare)), functional.pad(bias, (0, spare))
    scale = _row_scale(weight)
    blocks = (weight / scale).round().to(torch.int8).view(-1, OUTPUT_BLOCK, weight.shape[1] // 2, 2)
    parts = (scale / ACTIVATION_ONE, bias, blocks.transpose(1, 2))
    return b"".join(part.contiguous().numpy().tobytes() for part in parts)


def _skip_last(weight: Tensor) -> Tensor:
    """The library reads three bands from below, then three of the skip, not band by band."""
    by_band = weight.view(len(weight), 3, -1)
    return torch.cat([by_band[..., :16].flatten(1), by_band[..., 16:].flatten(1)], 1)


def pack_weights(network: Network) -> bytes:
    """The bytes of `model::Weights`."""
    state = network.state_dict()

    def layer(name: str) -> tuple[Tensor, Tensor]:
        return state[f"{name}.weight"], state[f"{name}.bias"]

    down1, down1_bias = layer("down1.taps")
    up3, up3_bias = layer("up3.taps")
    up2, up2_bias = layer("up2.taps")
    share, share_bias = layer("share")
    side_by_side = [
        torch.kron(torch.eye(SHARE_POSITIONS), half.contiguous()) for half in share.chunk(2, 1)
    ]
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
        (torch.cat(side_by_side, 1), share_bias.repeat(SHARE_POSITIONS)),
    ]
    return b"".join(_pack(weight, bias) for weight, bias in layers)


@torch.no_grad()
def reference_output(network: Network) -> bytes:
    """For each frame, presence and then each band's share, in 16 bits, from unrounded weights."""
    speech = soundfile.read(REFERENCE_SPEECH, dtype="float32")[0]
    index = np.arange(len(speech), dtype=np.float64)
    sweep = 0.02 * np.sin(0.3 * index + 4e-6 * index**2)
    silence = np.zeros(2048, np.float32)
    samples = np.concatenate([silence, (speech + sweep).astype(np.float32), silence])
    features = FeatureTracker(1)(band_power(stft(samples))[None])
    share, presence, _ = network(torch.from_numpy(features), None)
    output = torch.cat([presence[0, :, None], share[0]], 1).sigmoid()
    return bytes((output * 65535).round().numpy().astype("<u2").tobytes())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run", type=Path, help="the folder that training wrote")
    parser.add_argument("--into", type=Path, default=ROOT, help="source tree (default: this one)")
    arguments = parser.parse_args()
    network = Network()
    network.load_state_dict(torch.load(arguments.run / "checkpoint.pt")["average"])
    for path, content in ((WEIGHTS, pack_weights(network)), (REFERENCE, reference_output(network))):
        (arguments.into / path).parent.mkdir(parents=True, exist_ok=True)
        (arguments.into / path).write_bytes(content)
        print(f"wrote {path}, {len(content)} bytes")


if __name__ == "__main__":
    main()
