"""Prints how the element fares with other voices, with cameras' codecs, and outdoors."""

import argparse
import subprocess
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import soxr
from scipy.ndimage import uniform_filter1d
from scipy.signal import butter, correlate, sosfilt

from tools.evaluation import measures
from tools.evaluation.element import run_element
from tools.evaluation.listener import Listener, add_listener_options, words_and_leak
from tools.evaluation.scenes import (
    LEAD,
    RATE,
    SPEECH_RMS,
    TAIL,
    Scene,
    Scenes,
    Signal,
    at_rms,
    music,
    read,
)
from tools.evaluation.tables import percent, print_header, print_row
from tools.training import voices
from tools.training.chance import Chance
from tools.training.features import HOP

SNR_DB = 10
FAINT_SNR_DB = -15
SHOUT = RATE * 2 // 5
# 20 dB.
SHOUT_OVER_TALK = 10
MARK_RMS = 0.08
RAW = f"-f f64le -ar {RATE} -ac 1".split()
CODECS = {
    "G.711": "-ar 8000 -c:a pcm_mulaw -f wav",
    "G.726, 16 kb/s": "-ar 8000 -c:a g726 -b:a 16k -f wav",
    "AAC, 16 kb/s": "-c:a aac -b:a 16k -f adts",
    "Opus, 8 kb/s": "-c:a libopus -b:a 8k -f ogg",
}


def _ffmpeg(data: bytes, *arguments: str) -> bytes:
    command = ["ffmpeg", "-v", "error", *arguments, "-"]
    return subprocess.run(command, input=data, check=True, capture_output=True).stdout


def _raised(speech: Signal, pitch: float, formants: float) -> Signal:
    """Playing it faster raises both, and then the formants are set apart."""
    faster = soxr.resample(speech.astype(np.float32), pitch, 1)
    whole_hops = np.pad(faster, (0, -len(faster) % HOP))
    return voices.shift_formants(whole_hops, formants / pitch).astype(float)


def _shouted(speech: Signal) -> Signal:
    return voices.strain(_raised(speech, 1.3, 1.1).astype(np.float32), Chance(0, 0)).astype(float)


def _whispered(speech: Signal) -> Signal:
    return voices.whisper(_raised(speech, 1, 1).astype(np.float32), Chance(0, 0)).astype(float)


def _sung(speech: Signal) -> Signal:
    """Higher, drawn out and with vibrato, though without a tune."""
    effects = "rubberband=tempo=0.5:pitch=1.4:formant=preserved,vibrato=f=5.5:d=0.25"
    return np.nan_to_num(
        np.frombuffer(_ffmpeg(speech.tobytes(), *RAW, "-i", "-", "-af", effects, *RAW))
    )


def _on_television(scenes: Scenes, index: int) -> Scene:
    """Levelled speech over music, from a small loudspeaker."""
    scene = scenes.plain(index, SNR_DB, music(index))
    loudspeaker = butter(2, (250, 5000), "bandpass", fs=RATE, output="sos")
    # Without a limit, the hiss in the pauses would be raised, and would count as speech.
    level = partial(_levelled, least_power=SPEECH_RMS**2 / 4)
    scene = _in_voice(lambda speech: sosfilt(loudspeaker, level(speech)), scene)
    return replace(scene, background=sosfilt(loudspeaker, scene.background))


def _in_voice(change: Callable[[Signal], Signal], scene: Scene) -> Scene:
    speech = np.pad(at_rms(change(scene.speech[LEAD:-TAIL]), SPEECH_RMS), (LEAD, TAIL))
    return replace(scene, speech=speech, background=np.resize(scene.background, len(speech)))


def _through(channel: Callable[[Signal], Signal], scene: Scene) -> Scene:
    return replace(scene, background=channel(scene.mixture) - scene.speech)


def _coded(options: str, audio: Signal) -> Signal:
    coded = _ffmpeg(audio.tobytes(), *RAW, "-i", "-", *options.split())
    decoded = np.pad(np.frombuffer(_ffmpeg(coded, "-i", "-", *RAW)), (0, RATE))
    delay = int(correlate(decoded, audio, "valid").argmax())
    return decoded[delay : delay + len(audio)]


def _levelled(audio: Signal, least_power: float = 1e-12) -> Signal:
    power = np.abs(uniform_filter1d(audio**2, RATE // 4))
    return np.asarray(audio * (SPEECH_RMS**2 / (power + least_power)) ** 0.4)


def _clipped(audio: Signal) -> Signal:
    return np.asarray(np.clip(audio, -SPEECH_RMS, SPEECH_RMS))


def _groups(scenes: Scenes) -> dict[str, list[Scene]]:
    changes: dict[str, Callable[[Scene], Scene]] = {
        "Whispered": partial(_in_voice, _whispered),
        "Shouted": partial(_in_voice, _shouted),
        "Like a child": partial(_in_voice, lambda speech: _raised(speech, 1.3, 1.3)),
        "Sung": partial(_in_voice, _sung),
        **{name: partial(_through, partial(_coded, options)) for name, options in CODECS.items()},
        "Automatic gain": partial(_through, _levelled),
        "Clipped": partial(_through, _clipped),
    }
    plain = scenes.at(SNR_DB)
    groups = {name: list(map(change, plain)) for name, change in changes.items()}
    groups["Television"] = [_on_television(scenes, index) for index in range(len(plain))]
    for name, ambience, snr_db in (
        ("In a crowd, 5 dB", "crowd_babble", 5),
        ("Wind, 0 dB", "wind", 0),
        ("Birds, -15 dB", "forest", FAINT_SNR_DB),
    ):
        sound = read(scenes.folder / f"sounds/ambience/{ambience}.flac")
        groups[name] = [scenes.plain(index, snr_db, sound) for index in range(len(plain))]
    return groups


def report_words(scenes: Scenes, listener: Listener | None) -> None:
    cell = partial(words_and_leak, listener)
    print_header("Words heard / leak", "Unprocessed", "`speechprivacy`")
    for name, group in _groups(scenes).items():
        outputs = [run_element("speechprivacy", scene) for scene in group]
        print_row(name, cell(group, [scene.mixture for scene in group]), cell(group, outputs))


def report_birds(scenes: Scenes) -> None:
    birds = read(scenes.folder / "sounds/ambience/forest.flac")
    output = run_element("speechprivacy", Scene(0 * birds, birds))
    touched = measures.touched(birds, output)[measures.HALF_SECOND : -measures.HALF_SECOND]
    group = [scenes.plain(index, FAINT_SNR_DB, birds) for index in range(len(scenes.utterances))]
    kept = [measures.background_intactness(s, run_element("speechprivacy", s)) for s in group]
    print_header("Birds", "Time touched alone", "BI over a talker at -15 dB")
    print_row("`speechprivacy`", percent(float(touched.mean())), f"{np.mean(kept):.3f}")


def _louder(scene: Scene, gain: float) -> Scene:
    return replace(scene, speech=gain * scene.speech, background=gain * scene.background)


def _rise_db(output: Signal) -> float:
    return float(20 * np.log10(output[LEAD:-TAIL].std() / output[:LEAD].std()))


def report_shouts(scenes: Scenes) -> None:
    """The loudest 400 ms of each utterance, shouted, stand for a cry for help."""
    shouts = []
    for index, scene in enumerate(scenes.at(SNR_DB)):
        voice = _shouted(scenes.utterance(index))
        loudest = int(np.convolve(voice**2, np.ones(SHOUT), "valid").argmax())
        shout = at_rms(voice[loudest : loudest + SHOUT], SPEECH_RMS * SHOUT_OVER_TALK)
        shouts.append(Scene(np.pad(shout, (LEAD, TAIL)), scene.background[: LEAD + SHOUT + TAIL]))
    print_header("A shout 30 dB over the ambience", "Median rise", "Over 10 dB")
    for mode in ("remove", "mask", "anonymise"):
        outputs = [run_element(f"speechprivacy mode={mode}", scene) for scene in shouts]
        rises = np.array(list(map(_rise_db, outputs)))
        print_row(f"`{mode}`", f"{np.median(rises):.0f} dB", percent((rises > 10).mean()))


def _time_marked(gain: int, talk: Scene) -> str:
    """Gain changes nothing but the marks for shouts, so they are the difference that it makes."""
    quiet, loud = (run_element("speechprivacy seed=1", _louder(talk, g)) for g in (1 / 64, gain))
    marked = uniform_filter1d((loud - 64 * gain * quiet) ** 2, HOP) > MARK_RMS**2 / 4
    return percent(float(marked.mean()))


def report_loud_talk(scenes: Scenes) -> None:
    """All talkers in turn, in one stream."""
    speech = np.concatenate([scene.speech[LEAD:-TAIL] for scene in scenes.at(SNR_DB)])
    background = np.resize(scenes.plain(0, SNR_DB).background, len(speech))
    thin = at_rms(sosfilt(butter(4, 700, "highpass", fs=RATE, output="sos"), speech), SPEECH_RMS)
    print_header("Ordinary talk: time marked as a shout", "-30 dBFS", "-24 dBFS", "-18 dBFS")
    for name, talk in {"As recorded": speech, "With nothing below 700 Hz": thin}.items():
        print_row(name, *(_time_marked(gain, Scene(talk, background)) for gain in (1, 2, 4)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="folder with speech/, sounds/ and rooms/")
    add_listener_options(parser)
    arguments = parser.parse_args()

    scenes = Scenes(arguments.corpus, arguments.utterances)
    report_birds(scenes)
    report_shouts(scenes)
    report_loud_talk(scenes)
    report_words(scenes, Listener.from_options(arguments))


if __name__ == "__main__":
    main()
