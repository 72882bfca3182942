"""Prints and plots words heard against events kept, over `sensitivity` and for the peers."""

import argparse
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from tools.evaluation import measures
from tools.evaluation.element import run_element
from tools.evaluation.listener import Listener, add_listener_options
from tools.evaluation.peers import Gtcrn, Silero, unprocessed
from tools.evaluation.scenes import Scene, Scenes, Signal
from tools.evaluation.tables import percent, print_header, print_row

SENSITIVITIES = (0, 0.25, 0.5, 0.75, 1)

Point = tuple[float, float]


def _plot(ours: list[Point], peers: dict[str, Point], path: Path) -> None:
    figure = Figure(figsize=(7, 4), layout="constrained")
    axes = figure.subplots()
    axes.plot(*zip(*ours, strict=True), "o-", label="speechprivacy, by sensitivity")
    for sensitivity, point in zip(SENSITIVITIES, ours, strict=True):
        # Staggered, since the points lie close together.
        offset = (0, 7 + 44 * max(0, 0.75 - sensitivity))
        axes.annotate(f"{sensitivity:g}", point, offset, textcoords="offset points", ha="center")
    for name, point in peers.items():
        axes.plot(*point, "s", label=name)
    axes.set_yscale("symlog", linthresh=2)
    axes.set_yticks([0, 1, 2, 5, 10, 20, 50, 100], ["0", "1", "2", "5", "10", "20", "50", "100"])
    axes.set(xlabel="Events kept under speech (%)", ylabel="Words heard (%)", ylim=(-0.3, 130))
    axes.grid(alpha=0.3)
    axes.legend(loc="upper left")
    figure.savefig(path, dpi=100)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="folder with speech/, sounds/ and rooms/")
    parser.add_argument("peers", type=Path, help="folder with gtcrn_simple.onnx")
    parser.add_argument("picture", type=Path, help="PNG file to write")
    add_listener_options(parser)
    arguments = parser.parse_args()
    if (listener := Listener.from_options(arguments)) is None:
        parser.error("words can be heard only with a listener")

    scenes = Scenes(arguments.corpus, arguments.utterances)
    group = scenes.at_listened_snrs()
    events, level = scenes.events(), scenes.at(0)

    def measure(name: str, system: Callable[[Scene], Signal]) -> Point:
        outputs = list(map(system, group))
        heard = measures.words_heard([s.transcript for s in group], list(map(listener, outputs)))
        leak = np.mean(list(map(measures.leak, group, outputs)))
        kept = float(
            np.mean([measures.share_through(e.sound, system(e.scene)) > 0.5 for e in events])
        )
        intactness = np.mean([measures.background_intactness(s, system(s)) for s in level])
        print_row(name, percent(heard), f"{leak:.3f}", percent(kept), f"{intactness:.3f}")
        return 100 * kept, 100 * heard

    print_header("", "Words heard", "Leak", "Events kept under speech", "BI at 0 dB")
    lines = [f"sensitivity={sensitivity}" for sensitivity in SENSITIVITIES]
    ours = [measure(f"`{line}`", partial(run_element, f"speechprivacy {line}")) for line in lines]
    peers: dict[str, Callable[[Scene], Signal]] = {
        "Unprocessed": unprocessed,
        "Silero + mute": Silero().mute,
        "Mixture less GTCRN's speech": Gtcrn(arguments.peers / "gtcrn_simple.onnx").subtract,
    }
    _plot(ours, {name: measure(name, system) for name, system in peers.items()}, arguments.picture)


if __name__ == "__main__":
    main()
