"""Prints the table of docs/attackers.md: what an attacker who knows our methods recovers."""

import argparse
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from scipy.ndimage import uniform_filter

from tools.evaluation.digits import Digits
from tools.evaluation.element import run_element
from tools.evaluation.listener import Listener, add_listener_options, words_and_leak
from tools.evaluation.peers import Gtcrn
from tools.evaluation.practice import other_talkers
from tools.evaluation.scenes import RATE, Scene, Scenes, Signal
from tools.evaluation.spectrogram_attack import SpectrogramAttack
from tools.evaluation.tables import percent, print_header, print_row
from tools.training.features import HOP, istft, stft

LINES = [
    "speechprivacy",
    "speechprivacy mode=mute",
    "revmask",
    "revmask method=scramble",
    "revmask method=reverse",
    "revmask method=phaseless",
]
# revmask's default frame.
PIECE = RATE * 160 // 1000


def turned_up(output: Signal) -> Signal:
    """Every part of the spectrogram is brought to one level, so nothing stays faint."""
    spectra = stft(np.pad(output, (0, HOP + -len(output) % HOP)).astype(np.float32))
    level = np.sqrt(np.abs(uniform_filter(np.abs(spectra) ** 2, (31, 17))))
    return istft(spectra / (level + 1e-4 * level.max() + 1e-12))[: len(output)].astype(float)


def reversed_in_pieces(output: Signal) -> Signal:
    return np.concatenate([p[::-1] for p in np.split(output, range(PIECE, len(output), PIECE))])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="folder with train/ and dev/")
    parser.add_argument("peers", type=Path, help="folder with gtcrn_simple.onnx and recordings/")
    parser.add_argument("--element", action="append", help="or a line, as in gst-launch")
    add_listener_options(parser)
    arguments = parser.parse_args()

    scenes = Scenes(arguments.corpus / "dev", arguments.utterances)
    group = scenes.at_listened_snrs()
    listener, enhancer = (
        Listener.from_options(arguments),
        Gtcrn(arguments.peers / "gtcrn_simple.onnx"),
    )
    talkers = other_talkers(arguments.corpus / "train/speech")
    digits = Digits(arguments.peers / "recordings", scenes.ambiences)

    def recovered(outputs: list[Signal], attack: Callable[[Signal], Signal]) -> str:
        return words_and_leak(listener, group, list(map(attack, outputs)))

    def report(name: str, system: Callable[[Scene], Signal]) -> None:
        redraw = SpectrogramAttack(system, talkers, scenes.ambiences)
        attacks = (turned_up, reversed_in_pieces, enhancer.enhance, redraw)
        cells = map(partial(recovered, list(map(system, group))), attacks)
        print_row(name, *cells, percent(digits.share_read(system)))

    print_header("Words heard / leak", "Turned up", "Reversed", "Enhanced", "Redrawn", "Digits")
    for line in arguments.element or LINES:
        report(f"`{line}`", partial(run_element, line, packet_samples=RATE))


if __name__ == "__main__":
    main()
