"""Prints the tables of docs/separation.md: both theses' experiments, on `icasep` and its peers."""

import argparse
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from tools.evaluation import measures, switching
from tools.evaluation.arrays import SPACING_M, TALKER_DEGREES, ArrayScenes, first_channel
from tools.evaluation.element import posted_by, run_element
from tools.evaluation.listener import Listener, add_listener_options
from tools.evaluation.scenes import RATE, Scene, Scenes, Signal
from tools.evaluation.separation_peers import auxiva, fastica
from tools.evaluation.tables import percent, print_header, print_row

# Gives the speech and the background, as the first microphone has them.
Separator = Callable[[Scene], tuple[Signal, Signal]]

ICA_METHODS = ("kernel", "fastica", "jade")
NOISES = [[kind] for kind in switching.NOISEX] + [["white", "car"], ["hf", "car"], ["pink", "hf"]]
# A change counts as found within 10 ms.
CHANGE_TOLERANCE_NS = 10**7


def _line(properties: str, pad: str) -> str:
    other = "speech" if pad == "background" else "background"
    return f"icasep name=s {properties} s.{other} ! fakesink async=false s.{pad} ! identity"


def _speech_of(properties: str, scene: Scene) -> Signal:
    return run_element(_line(properties, "speech"), scene)


def _with_remainder(scene: Scene, speech: Signal) -> tuple[Signal, Signal]:
    return speech, scene.mixture[:, 0] - speech


def _bare(properties: str, scene: Scene) -> tuple[Signal, Signal]:
    return _with_remainder(scene, _speech_of(f"scrub=false {properties}", scene))


def _scrubbed(properties: str, scene: Scene) -> tuple[Signal, Signal]:
    return _speech_of(properties, scene), run_element(_line(properties, "background"), scene)


def _peer(separate: Callable[[Signal], Signal], scene: Scene) -> tuple[Signal, Signal]:
    """A peer cannot tell which output is speech, so it gets its best."""
    clarity = partial(measures.leak, first_channel(scene))
    return _with_remainder(scene, max(separate(scene.mixture), key=clarity))


ADAPTIVE = _line("method=adaptive scrub=false", "speech")
SEPARATORS: dict[str, Separator] = {
    "Unprocessed": lambda scene: (scene.mixture[:, 0], scene.mixture[:, 0]),
    "One microphone": lambda scene: _scrubbed("", first_channel(scene)),
    "Defaults (`iva`)": partial(_scrubbed, ""),
    "`fastica`, bare, one block": partial(_bare, "method=fastica block-ms=30000"),
    "scikit-learn's FastICA": partial(_peer, lambda mixture: fastica(mixture, len(mixture))[0]),
    "Batch AuxIVA": partial(_peer, auxiva),
}


def _scores(group: list[Scene], separator: Separator, listener: Listener | None) -> str:
    rows, heard = [], []
    for scene in group:
        truth, (speech, background) = first_channel(scene), separator(scene)
        intactness = measures.background_intactness(truth, background)
        rows.append([measures.leak(truth, speech), intactness, measures.leak(truth, background)])
        heard += [listener(background)] if listener else []
    cell = "{:.2f} / {:.3f} / {:.3f}".format(*np.mean(rows, 0))
    transcripts = [scene.transcript for scene in group]
    return f"{cell} / {percent(measures.words_heard(transcripts, heard))}" if heard else cell


def _report_groups(title: str, groups: dict[str, list[Scene]], listener: Listener | None) -> None:
    print_header(title, *groups)
    for name, separator in SEPARATORS.items():
        ours = listener if name.startswith(("One", "Defaults")) else None
        print_row(name, *(_scores(group, separator, ours) for group in groups.values()))


def report_ornberg(scenes: Scenes, listener: Listener | None) -> None:
    arrays, indices = ArrayScenes(scenes), range(len(scenes.utterances))
    free = {f"{snr} dB": [arrays.free_field(i, snr) for i in indices] for snr in (0, -6, -12)}
    _report_groups("Free field: speech ESTOI / BI / leak", free, None)
    pairs = ["air_office/nohead*", "air_meeting/nohead*"]
    rooms = {
        "Moving talker": [arrays.moving(i, 0) for i in indices],
        "Office, four microphones": [arrays.measured(i, 0, "polimi_office/*") for i in indices],
        "Two rooms, two microphones": [arrays.measured(i, 0, pairs[i % 2]) for i in indices],
    }
    _report_groups("0 dB: speech ESTOI / BI / leak / words heard", rooms, listener)

    print_header("Free field", *free)
    locate = partial(posted_by, _line(f"mic-spacing={SPACING_M}", "speech"))
    found = [
        [m for s in group for m in locate(s, "direction", "degrees")] for group in free.values()
    ]
    shares = [np.mean(np.abs(np.subtract(degrees, TALKER_DEGREES)) <= 5) for degrees in found]
    print_row("Directions within 5°", *(percent(float(share)) for share in shares))


def _gain(scene: Scene, speech: Signal) -> float:
    return measures.segmental_snr_gain(first_channel(scene), speech)


def _gains(properties: str, group: list[Scene]) -> list[float]:
    return [_gain(scene, _bare(properties, scene)[0]) for scene in group]


def _nearest(outputs: Signal, talker: Signal) -> Signal:
    return np.asarray(outputs[np.square(outputs - talker).sum(1).argmin()])


def _peer_gain(scene: Scene) -> float:
    blocks = fastica(scene.mixture, switching.INTERVAL)
    talker = np.split(scene.speech[:, 0], np.cumsum([block.shape[1] for block in blocks])[:-1])
    return _gain(scene, np.concatenate(list(map(_nearest, blocks, talker))))


def _in_16_bits(scene: Scene) -> Scene:
    return replace(scene, background=np.round(scene.mixture * 2**15) / 2**15 - scene.speech)


def report_rebordao(scenes: Scenes) -> None:
    talkers = [scenes.utterance(index) for index in range(len(scenes.utterances))]
    noises = {kind: switching.read_noise(scenes.folder, kind) for kind in switching.NOISEX}

    def mixed(changes: list[switching.Changes]) -> list[list[Scene]]:
        return [
            [
                switching.switching(speech, [noises[kind] for kind in kinds], changes[i], i)
                for i, speech in enumerate(talkers)
            ]
            for kinds in NOISES
        ]

    def print_gains(name: str, gains: list[list[float]]) -> None:
        print_row(name, *(f"{np.mean(group):.1f}" for group in gains))

    names = [" + ".join(kinds) for kinds in NOISES]
    regular = mixed([switching.change_points(len(speech), None) for speech in talkers])
    print_header("Changes every 400 ms: segmental SNR gain in dB", *names)
    for block_ms in (135, 200):
        properties = f"method=fastica block-ms={block_ms}"
        print_gains(f"`fastica`, {block_ms} ms", [_gains(properties, group) for group in regular])
    by_method = [[_gains(f"method={method}", group) for group in regular] for method in ICA_METHODS]
    for method, gains in zip(ICA_METHODS, by_method, strict=True):
        print_gains(f"`{method}`, 400 ms", gains)
    print_gains("scikit-learn's FastICA, 400 ms", [list(map(_peer_gain, g)) for g in regular])

    print_header("Share of utterances on which it is best", *names)
    for index, method in enumerate(ICA_METHODS):
        wins = np.mean(np.argmax(by_method, 0) == index, 1)
        print_row(f"`{method}`", *(f"{100 * share:.0f} %" for share in wins))

    changes = [switching.change_points(len(speech), i) for i, speech in enumerate(talkers)]
    irregular = mixed(changes)
    print_header("Changes at irregular times", *names)
    print_gains("`fastica`: gain in dB", [_gains("method=fastica", g) for g in irregular])
    print_gains("`adaptive`: gain in dB", [_gains("method=adaptive", g) for g in irregular])
    rounded = [list(map(_in_16_bits, group)) for group in irregular]
    print_gains("The same from 16-bit samples", [_gains("method=adaptive", g) for g in rounded])
    print_row("Changes found", *(_changes_found(group, changes) for group in irregular))
    steady = mixed([np.array([], int)] * len(talkers))
    print_row("Noise named, with no changes", *map(_noises_named, steady, NOISES))


def _changes_found(group: list[Scene], changes: list[switching.Changes]) -> str:
    found = []
    for scene, points in zip(group, changes, strict=True):
        posted = posted_by(ADAPTIVE, scene, "mixture-change", "timestamp")
        errors = np.abs(np.reshape(posted, (-1, 1)) - points * (10**9 / RATE))
        found += list((errors <= CHANGE_TOLERANCE_NS).any(0))
    return f"{100 * np.mean(found):.0f} %"


def _noises_named(group: list[Scene], kinds: list[str]) -> str:
    """By the last message. With one noise, only the stronger one that it names counts."""
    fields = ("noise", "second-noise")[: len(kinds)]
    right = [set(posted_by(ADAPTIVE, s, "noise-type", *fields)[-1]) == set(kinds) for s in group]
    return f"{100 * np.mean(right):.0f} %"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="folder with speech/, sounds/, rooms/, noisex/")
    parser.add_argument("--only", choices=["ornberg", "rebordao"])
    add_listener_options(parser)
    arguments = parser.parse_args()

    scenes = Scenes(arguments.corpus, arguments.utterances)
    if arguments.only != "rebordao":
        report_ornberg(scenes, Listener.from_options(arguments))
    if arguments.only != "ornberg":
        report_rebordao(scenes)


if __name__ == "__main__":
    main()
