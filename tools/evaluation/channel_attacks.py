"""Prints what an attacker recovers from several channels, by subtracting or unmixing them."""

import argparse
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

from tools.evaluation import measures
from tools.evaluation.arrays import ArrayScenes, first_channel
from tools.evaluation.element import run_on_channels
from tools.evaluation.listener import Listener, add_listener_options, words_and_leak
from tools.evaluation.scenes import Scenes, Signal
from tools.evaluation.separation_peers import DITHER, auxiva, fastica
from tools.evaluation.tables import print_header, print_row


def _whole_fastica(channels: Signal) -> Signal:
    return fastica(channels, len(channels))[0]


# Each gives candidates, one to a row. The attacker is told which is the best.
ATTACKS: dict[str, Callable[[Signal], Signal]] = {
    "Subtracted": lambda channels: (channels[:, 1:] - channels[:, :1]).T,
    "FastICA": _whole_fastica,
    "AuxIVA": auxiva,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="folder with speech/, sounds/ and rooms/")
    add_listener_options(parser)
    arguments = parser.parse_args()

    arrays = ArrayScenes(Scenes(arguments.corpus, arguments.utterances))
    listener, rng = Listener.from_options(arguments), np.random.default_rng(0)
    indices = range(len(arrays.scenes.utterances))
    groups = {
        "No room, -30 dB": [arrays.free_field(index, -30) for index in indices],
        "Office, 0 dB": [arrays.measured(index, 0, "polimi_office/*") for index in indices],
    }
    print_header("Words heard / leak", *ATTACKS)
    for name, group in groups.items():
        truths = list(map(first_channel, group))
        versions = {
            "unprocessed": [scene.mixture for scene in group],
            "`speechprivacy`": [run_on_channels("speechprivacy", scene) for scene in group],
        }
        for version, outputs in versions.items():
            # Channels that are the same would leave nothing to measure.
            heard = [output + rng.normal(0, DITHER, output.shape) for output in outputs]
            cells = []
            for attack in ATTACKS.values():
                pairs = zip(truths, map(attack, heard), strict=True)
                best = [max(found, key=partial(measures.leak, truth)) for truth, found in pairs]
                cells.append(words_and_leak(listener, truths, best))
            print_row(f"{name}, {version}", *cells)


if __name__ == "__main__":
    main()
