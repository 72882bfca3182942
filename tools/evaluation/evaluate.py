"""Prints the tables of docs/evaluation.md for the installed element, beside its peers."""

import argparse
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from tools.evaluation import measures
from tools.evaluation.element import run_element
from tools.evaluation.listener import Listener, add_listener_options
from tools.evaluation.peers import Silero, unprocessed
from tools.evaluation.scenes import LISTENED_SNRS_DB, Scene, Scenes, Signal
from tools.evaluation.tables import percent, print_header, print_row

System = Callable[[Scene], Signal]

SNRS_DB = (-5, 0, 5, 10, 20)


def _without_speech(recording: Signal) -> Scene:
    return Scene(np.zeros_like(recording), recording)


def report_privacy(scenes: Scenes, systems: dict[str, System], listener: Listener | None) -> None:
    def heard(group: list[Scene], outputs: Iterable[Signal]) -> str:
        if listener is None or name in unheard:
            return "-"
        texts = [listener(output) for output in outputs]
        return percent(measures.words_heard([scene.transcript for scene in group], texts))

    groups = {f"{snr_db} dB": scenes.at(snr_db) for snr_db in SNRS_DB} | scenes.hard()
    unheard = {f"{snr_db} dB" for snr_db in SNRS_DB if snr_db not in LISTENED_SNRS_DB}
    print_header("Words heard / leak / worst half second", *systems, "Chance")
    for name, group in groups.items():
        cells = []
        for system in systems.values():
            outputs = [system(scene) for scene in group]
            leak = np.mean(list(map(measures.leak, group, outputs)))
            worst = max(map(measures.worst_half_second, group, outputs))
            cells.append(f"{heard(group, outputs)} / {leak:.3f} / {worst:.2f}")
        # Rounded, the same ambience at another level is the same audio to the listener's cache.
        chance = heard(
            group, (np.round(scene.background / scene.background.std(), 4) for scene in group)
        )
        print_row(name, *cells, chance)


def _intactness(group: list[Scene], system: System) -> str:
    return f"{np.mean([measures.background_intactness(s, system(s)) for s in group]):.3f}"


def _time_touched(recordings: list[Signal], system: System) -> str:
    inner = slice(measures.HALF_SECOND, -measures.HALF_SECOND)
    changed = [measures.touched(x, system(_without_speech(x)))[inner] for x in recordings]
    return percent(float(np.concatenate(changed).mean()))


def report_scene(scenes: Scenes, systems: dict[str, System]) -> None:
    # For each class and system, whether each event is kept under speech and alone.
    kept: dict[str, dict[str, list[list[bool]]]] = defaultdict(lambda: defaultdict(list))
    for event in scenes.events():
        for name, system in systems.items():
            versions = (event.scene, replace(event.scene, speech=0 * event.scene.speech))
            verdicts = [measures.share_through(event.sound, system(v)) > 0.5 for v in versions]
            kept[event.kind][name].append(verdicts)

    print_header("The scene", *systems)
    print_row("BI at 0 dB", *map(partial(_intactness, scenes.at(0)), systems.values()))
    overall = [np.mean([v for kind in kept.values() for v in kind[name]], 0) for name in systems]
    print_row("Events kept under speech", *(percent(shares[0]) for shares in overall))
    print_row("Events kept alone", *(percent(shares[1]) for shares in overall))
    sounds = {"ambiences": scenes.ambiences, "events": [x for _, x in scenes.event_sounds]}
    for name, recordings in sounds.items():
        print_row(
            f"Time touched, {name}", *map(partial(_time_touched, recordings), systems.values())
        )

    print_header("Events kept: under speech, alone", *systems)
    for kind, by_system in sorted(kept.items()):
        cells = ("{}, {} of {}".format(*np.sum(v, 0), len(v)) for v in by_system.values())
        print_row(kind, *cells)


def report_meetings(scenes: Scenes, element: System, silero: Silero) -> None:
    recordings, labels = zip(*scenes.meetings(), strict=True)
    spoken = np.concatenate(labels)
    ours = np.concatenate([measures.touched(x, element(_without_speech(x))) for x in recordings])
    level = np.concatenate([silero.gate_level(recording) for recording in recordings])
    matched = level > np.quantile(level[~spoken], 1 - ours[~spoken].mean())
    print_header("Meetings", "Missed speech", "Non-speech touched")
    gates = {
        "speechprivacy": ours,
        "Silero VAD, threshold matched": matched,
        "Silero VAD at 0.5": level > 0.5,
    }
    for name, gate in gates.items():
        print_row(name, percent(1 - gate[spoken].mean()), percent(gate[~spoken].mean()))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="folder with speech/, sounds/, rooms/, meetings/")
    parser.add_argument("--element", default="speechprivacy", help="or a line, as in gst-launch")
    add_listener_options(parser)
    arguments = parser.parse_args()

    scenes, silero = Scenes(arguments.corpus, arguments.utterances), Silero()
    element = partial(run_element, arguments.element)
    systems: dict[str, System] = {
        "Unprocessed": unprocessed,
        "Silero + mute": silero.mute,
        "speechprivacy": element,
    }
    listener = Listener.from_options(arguments)
    report_scene(scenes, systems)
    report_meetings(scenes, element, silero)
    report_privacy(scenes, systems, listener)


if __name__ == "__main__":
    main()
