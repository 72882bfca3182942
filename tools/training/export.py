"""Writes a run's weights into the library, with the reference output that its tests compare."""

import argparse
from pathlib import Path

import numpy as np
import soundfile
import torch

from tools.training.features import FeatureTracker, band_power, stft
from tools.training.network import Network
from tools.training.weights import ROOT, WEIGHTS, pack_weights

REFERENCE = Path("tests/data/network_reference.bin")
# From Debian's pocketsphinx-testdata. tests/lib/network_test.cpp builds the same input.
REFERENCE_SPEECH = Path(
    "/usr/share/pocketsphinx/test/data/librivox/sense_and_sensibility_01_austen_64kb-0880.wav"
)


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
    network.load_state_dict(torch.load(arguments.run / "checkpoint.pt", "cpu")["network"])
    for path, content in ((WEIGHTS, pack_weights(network)), (REFERENCE, reference_output(network))):
        (arguments.into / path).parent.mkdir(parents=True, exist_ok=True)
        (arguments.into / path).write_bytes(content)
        print(f"wrote {path}, {len(content)} bytes")


if __name__ == "__main__":
    main()
