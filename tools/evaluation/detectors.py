"""Prints what a public sound classifier, YAMNet, finds before and after each mode."""

import argparse
import csv
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from ai_edge_litert.interpreter import Interpreter

from tools.evaluation.element import run_element
from tools.evaluation.peers import Silero, unprocessed
from tools.evaluation.scenes import EVENT_LENGTH_S, EVENT_START_S, RATE, Scene, Scenes, Signal
from tools.evaluation.tables import percent, print_header, print_row

# For each of our classes, the AudioSet classes that count as finding it.
CLASSES = {
    "alarm": ["Alarm", "Alarm clock", "Smoke detector, smoke alarm", "Fire alarm", "Beep, bleep"],
    "baby_cry": ["Baby cry, infant cry", "Crying, sobbing"],
    "cough": ["Cough"],
    "dog": ["Dog", "Bark"],
    "door": ["Door", "Knock", "Slam"],
    "engine": ["Engine", "Idling", "Accelerating, revving, vroom"],
    "footsteps": ["Walk, footsteps"],
    "glass": ["Glass", "Shatter", "Breaking"],
    "gunshot": ["Gunshot, gunfire", "Explosion"],
    "horn": ["Vehicle horn, car horn, honking", "Toot"],
    "scream": ["Screaming", "Shout", "Yell"],
    "siren": ["Siren", "Emergency vehicle"],
}
THRESHOLD = 0.1
WINDOW = 15600


class Yamnet:
    def __init__(self, folder: Path) -> None:
        self.model = Interpreter(str(folder / "yamnet.tflite"), num_threads=1)
        (self.port,) = self.model.get_input_details()
        self.model.resize_tensor_input(self.port["index"], [WINDOW])
        self.model.allocate_tensors()
        with (folder / "yamnet_class_map.csv").open(encoding="utf-8") as table:
            self.names = [row["display_name"] for row in csv.DictReader(table)]

    def _scores(self, window: Signal) -> Signal:
        self.model.set_tensor(self.port["index"], window.astype(np.float32))
        self.model.invoke()
        return np.asarray(self.model.get_tensor(self.model.get_output_details()[0]["index"])[0])

    def found_in(self, audio: Signal) -> set[str]:
        starts = range(0, len(audio) - WINDOW + 1, WINDOW // 4)
        highest = np.max([self._scores(audio[start : start + WINDOW]) for start in starts], 0)
        return {
            kind
            for kind, names in (CLASSES | {"speech": ["Speech"]}).items()
            if any(highest[self.names.index(name)] > THRESHOLD for name in names)
        }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="folder with speech/, sounds/ and rooms/")
    parser.add_argument("peers", type=Path, help="folder with yamnet.tflite and its class map")
    arguments = parser.parse_args()

    scenes, yamnet = Scenes(arguments.corpus, 30), Yamnet(arguments.peers)
    span = slice(EVENT_START_S * RATE - WINDOW // 2, (EVENT_START_S + EVENT_LENGTH_S) * RATE)
    events, talks = scenes.events(), scenes.at(10)
    systems: dict[str, Callable[[Scene], Signal]] = {
        "If nobody spoke": lambda scene: scene.background,
        "Unprocessed": unprocessed,
        "Silero + mute": Silero().mute,
    }
    for mode in ("remove", "mask", "anonymise", "mute"):
        systems[f"`{mode}`"] = partial(run_element, f"speechprivacy mode={mode}")
    print_header("YAMNet", "Events found under speech", "False alarms", "Speech found")
    for name, system in systems.items():
        recall = np.mean([e.kind in yamnet.found_in(system(e.scene)[span]) for e in events])
        found = [yamnet.found_in(system(scene)[span]) for scene in talks]
        false_alarms = np.mean([bool(kinds - {"speech"}) for kinds in found])
        speech = np.mean(["speech" in kinds for kinds in found])
        print_row(name, *(percent(float(share)) for share in (recall, false_alarms, speech)))


if __name__ == "__main__":
    main()
