"""Prints what the element keeps of events above 8 kHz, and what that range tells of the words."""

import argparse
from collections.abc import Callable
from pathlib import Path

import numpy as np
import soundfile
import soxr

from tools.evaluation import measures
from tools.evaluation.element import run_element
from tools.evaluation.listener import Listener, add_listener_options, words_and_leak
from tools.evaluation.scenes import RATE, Scene, Scenes, Signal, as_event, at_rms
from tools.evaluation.tables import percent, print_header, print_row

WIDE_RATE = 48000
SNR_DB = 10


def _widened(audio: Signal, rate: int = RATE) -> Signal:
    return np.asarray(soxr.resample(audio, rate, WIDE_RATE))


def _repeated(audio: Signal) -> Signal:
    return np.repeat(audio, WIDE_RATE // RATE)


def _above_8_khz(audio: Signal) -> Signal:
    spectrum = np.fft.rfft(audio)
    spectrum[np.fft.rfftfreq(len(audio), 1 / WIDE_RATE) < RATE / 2] = 0
    return np.fft.irfft(spectrum, len(audio))


def _folded_down(audio: Signal) -> Signal:
    """What lies between 8 and 16 kHz, mirrored to below 8 kHz."""
    carrier = np.cos(2 * np.pi * RATE / WIDE_RATE * (np.arange(len(audio)) - 1))
    return np.asarray(soxr.resample(_above_8_khz(audio) * carrier, WIDE_RATE, RATE))


def _filtered(speech: Signal, background: Signal) -> Signal:
    return run_element("speechprivacy", Scene(speech, background, rate=WIDE_RATE), WIDE_RATE // 50)


def report_events(scenes: Scenes) -> None:
    print_header("Kept under speech at 48 kHz", "In all", "Above 8 kHz", "Its power up there")
    for row in scenes.sounds:
        if not row["path"].startswith("fullband/") or "ambience" in row["path"]:
            continue
        recording = _widened(*soundfile.read(scenes.folder / "sounds" / row["path"]))
        shares = []
        for scene in scenes.at(SNR_DB):
            speech = _widened(scene.speech)
            event = as_event(recording, len(speech), WIDE_RATE)
            output = _filtered(speech, _widened(scene.background) + event)
            shares.append([measures.share_through(e, output) for e in (event, _above_8_khz(event))])
        high = measures.share_through(event, _above_8_khz(event))
        print_row(row["class"], *map(percent, np.mean(shares, 0)), f"{10 * np.log10(high):.0f} dB")


def report_words(scenes: Scenes, listener: Listener | None) -> None:
    """Repeating each sample, as crude upsampling does, puts a copy of every word above 8 kHz."""
    group = scenes.at_listened_snrs()
    street = _widened(*soundfile.read(scenes.folder / "sounds/fullband/ambience_street.flac"))
    backgrounds: dict[str, Callable[[Signal], Signal]] = {
        "All is upsampled crudely": _repeated,
        "Only the talker is": lambda b: at_rms(np.resize(street, len(_repeated(b))), b.std()),
    }
    print_header("Words heard / leak above 8 kHz", "Unprocessed", "`speechprivacy`")
    for name, widen in backgrounds.items():
        wide = [(_repeated(scene.speech), widen(scene.background)) for scene in group]
        heard = [[_folded_down(system(*pair)) for pair in wide] for system in (np.add, _filtered)]
        print_row(name, *(words_and_leak(listener, group, outputs) for outputs in heard))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="folder with speech/, sounds/ and rooms/")
    add_listener_options(parser)
    arguments = parser.parse_args()

    scenes = Scenes(arguments.corpus, arguments.utterances)
    report_events(scenes)
    report_words(scenes, Listener.from_options(arguments))


if __name__ == "__main__":
    main()
