"""The scenes of docs/evaluation.md, mixed from a corpus's development recordings."""

import subprocess
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import cycle
from pathlib import Path

import numpy as np
import soundfile
from numpy.typing import NDArray
from scipy.ndimage import uniform_filter1d
from scipy.signal import fftconvolve

from tools.manifest import read_table

Signal = NDArray[np.float64]

RATE = 16000
PACKET = RATE // 50
SPEECH_RMS = 0.03
LEAD = 3 * RATE // 2
TAIL = RATE
EVENT_START_S = 2
EVENT_LENGTH_S = 3
HARD_SNR_DB = 10
LISTENED_SNRS_DB = (-5, 5, 20)
# Debian's asterisk-moh-opsound-g722: the corpus has no music that training has not heard.
MUSIC = Path("/usr/share/asterisk/moh")


@dataclass(frozen=True)
class Scene:
    speech: Signal
    background: Signal
    transcript: str = ""
    lost_packets: frozenset[int] = frozenset()
    rate: int = RATE

    @property
    def mixture(self) -> Signal:
        return self.speech + self.background

    def cut(self, span: slice) -> "Scene":
        return replace(self, speech=self.speech[span], background=self.background[span])


@dataclass(frozen=True)
class Event:
    kind: str
    sound: Signal
    scene: Scene


def read(path: Path) -> Signal:
    samples, rate = soundfile.read(path)
    if rate != RATE or samples.ndim != 1:
        raise ValueError(f"{path} must be mono at {RATE} Hz")
    return np.asarray(samples)


def as_event(recording: Signal, length: int, rate: int = RATE) -> Signal:
    """Placed in a scene, with its loudest 100 ms 9 dB over the speech."""
    sound = np.pad(recording[: EVENT_LENGTH_S * rate], (EVENT_START_S * rate, length))[:length]
    loudest_rms = float(np.sqrt(uniform_filter1d(sound**2, rate // 10).max()))
    return sound * (SPEECH_RMS * 10 ** (9 / 20) / loudest_rms)


def at_rms(signal: Signal, rms: float) -> Signal:
    return signal * (rms / (float(np.sqrt(np.mean(signal**2))) + 1e-20))


def _under(speech: Signal, background: Signal, snr_db: float) -> Signal:
    return at_rms(np.resize(background, len(speech)), SPEECH_RMS * 10 ** (-snr_db / 20))


def _loudest(signal: Signal, within: slice) -> int:
    return int(within.start + uniform_filter1d(signal**2, RATE // 20)[within].argmax())


def _hum(index: int) -> Signal:
    rng = np.random.default_rng(index)
    harmonics = np.arange(1, 21)[:, None]
    cycles = harmonics * (50, 60)[index // 2 % 2] * np.arange(RATE) / RATE
    return np.asarray((np.sin(2 * np.pi * (cycles + rng.random((20, 1)))) / harmonics).sum(0))


def music(index: int) -> Signal:
    tracks = sorted(MUSIC.glob("*.g722"))
    if not tracks:
        raise FileNotFoundError(f"no music in {MUSIC}: install asterisk-moh-opsound-g722")
    start_s = 10 + 7 * (index // len(tracks) % 6)
    command = ["ffmpeg", "-v", "error", "-f", "g722", "-i", str(tracks[index % len(tracks)])]
    command += ["-ss", str(start_s), "-t", "20", "-f", "f64le", "-"]
    return np.frombuffer(subprocess.run(command, check=True, capture_output=True).stdout)


class Scenes:
    def __init__(self, folder: Path, utterances: int) -> None:
        self.folder = folder
        rows = sorted(read_table(folder / "speech/manifest.tsv"), key=lambda row: row["path"])
        self.utterances = rows[:: max(1, len(rows) // utterances)][:utterances]
        self.rooms = [read(path) for path in sorted((folder / "rooms/mono").glob("*.flac"))]
        self.sounds = read_table(folder / "sounds/manifest.tsv")

    def _sounds(self, prefix: str) -> list[tuple[str, Signal]]:
        return [
            (row["class"], read(self.folder / "sounds" / row["path"]))
            for row in self.sounds
            if row["path"].startswith(prefix) and "babble" not in row["path"]
        ]

    @cached_property
    def ambiences(self) -> list[Signal]:
        return [sound for _, sound in self._sounds("ambience/")]

    @cached_property
    def event_sounds(self) -> list[tuple[str, Signal]]:
        return self._sounds("events/")

    def utterance(self, index: int) -> Signal:
        return read(self.folder / "speech" / self.utterances[index]["path"])

    def _talker(self, index: int) -> Signal:
        speech = self.utterance(index)
        if index % 2:
            room = self.rooms[index // 2 % len(self.rooms)]
            speech = fftconvolve(
                speech, room[max(0, int(np.abs(room).argmax()) - 8) :][: RATE // 2]
            )
        return np.pad(at_rms(speech, SPEECH_RMS), (LEAD, TAIL))

    def plain(self, index: int, snr_db: float, background: Signal | None = None) -> Scene:
        speech = self._talker(index)
        if background is None:
            background = self.ambiences[index % len(self.ambiences)]
        return Scene(
            speech, _under(speech, background, snr_db), self.utterances[index]["transcript"]
        )

    def at(self, snr_db: float) -> list[Scene]:
        return [self.plain(index, snr_db) for index in range(len(self.utterances))]

    def at_listened_snrs(self) -> list[Scene]:
        """Each utterance once, with the SNRs taking turns."""
        turns = zip(range(len(self.utterances)), cycle(LISTENED_SNRS_DB))
        return [self.plain(index, snr_db) for index, snr_db in turns]

    def events(self) -> list[Event]:
        events = []
        for index, (kind, recording) in enumerate(self.event_sounds):
            scene = self.plain(index % len(self.utterances), 10)
            sound = as_event(recording, len(scene.speech))
            events.append(Event(kind, sound, replace(scene, background=scene.background + sound)))
        return events

    def _starts_mid_word(self, index: int) -> Scene:
        scene = self.plain(index, HARD_SNR_DB)
        return scene.cut(slice(_loudest(scene.speech, slice(LEAD, LEAD + RATE)), None))

    def _ends_mid_word(self, index: int) -> Scene:
        scene = self.plain(index, HARD_SNR_DB)
        end = len(scene.speech) - TAIL
        return scene.cut(slice(_loudest(scene.speech, slice(end - 3 * RATE // 2, end))))

    def _after_digital_silence(self, index: int) -> Scene:
        scene = self.plain(index, HARD_SNR_DB)
        scene.background[:LEAD] = 0
        return scene

    def _with_packet_loss(self, index: int) -> Scene:
        scene = self.plain(index, HARD_SNR_DB)
        lost = np.random.default_rng(index).random(len(scene.speech) // PACKET) < 0.02
        return replace(scene, lost_packets=frozenset(np.flatnonzero(lost).tolist()))

    def _with_faint_talker(self, index: int) -> Scene:
        """The faint talker starts under the first and goes on alone."""
        first = self.plain(index, 0)
        other = self.plain((index + len(self.utterances) // 2) % len(self.utterances), 0)
        faint = np.pad(other.speech, (len(first.speech) // 2, 0)) * 10 ** (-25 / 20)
        length = max(len(faint), len(first.speech))
        speech = sum(np.pad(talker, (0, length - len(talker))) for talker in (first.speech, faint))
        background = _under(np.asarray(speech), self.ambiences[index % len(self.ambiences)], 30)
        return Scene(np.asarray(speech), background, f"{first.transcript} {other.transcript}")

    def hard(self) -> dict[str, list[Scene]]:
        """Each on every third utterance, which leaves every second scene in a room."""
        kinds: dict[str, Callable[[int], Scene]] = {
            "starts mid-word": self._starts_mid_word,
            "ends mid-word": self._ends_mid_word,
            "after digital silence": self._after_digital_silence,
            "2 % packet loss": self._with_packet_loss,
            "40 dB": lambda index: self.plain(index, 40),
            "second talker at -25 dB": self._with_faint_talker,
            "hum": lambda index: self.plain(index, HARD_SNR_DB, _hum(index)),
            "music": lambda index: self.plain(index, HARD_SNR_DB, music(index)),
        }
        chosen = [index for index in range(len(self.utterances)) if index % 3 == 0]
        return {name: [make(index) for index in chosen] for name, make in kinds.items()}

    def meetings(self) -> list[tuple[Signal, NDArray[np.bool_]]]:
        """Real recordings, each with the samples that its labels call speech."""
        labels = read_table(self.folder / "meetings/labels.tsv")
        meetings = []
        for name in sorted({row["path"] for row in labels}):
            recording = read(self.folder / "meetings" / name)
            spoken = np.zeros(len(recording), bool)
            for row in labels:
                if row["path"] == name and row["speech"] == "1":
                    spoken[int(float(row["start"]) * RATE) : int(float(row["end"]) * RATE)] = True
            meetings.append((recording, spoken))
        return meetings
