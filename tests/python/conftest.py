import numpy as np
import pytest
import soundfile

from tools.evaluation.scenes import LEAD, RATE, SPEECH_RMS, TAIL, Scene, at_rms, read
from tools.evaluation.timing import SPEECH


@pytest.fixture(scope="session")
def utterance():
    return at_rms(read(sorted(SPEECH.glob("*.wav"))[2]), SPEECH_RMS)


@pytest.fixture
def scene(utterance):
    speech = np.pad(utterance, (LEAD, TAIL))
    return Scene(speech, np.random.default_rng(0).normal(0, SPEECH_RMS / 3, len(speech)))


@pytest.fixture(scope="session")
def corpus(tmp_path_factory, utterance):
    """The least that training accepts: a talker, an ambience, an event and a room."""
    folder = tmp_path_factory.mktemp("corpus")
    rng = np.random.default_rng(0)
    recordings = {
        "speech/a.wav": utterance,
        "sounds/ambience/wind.wav": rng.normal(0, 0.1, 2 * RATE),
        "sounds/events/beep.wav": 0.1 * np.sin(0.4 * np.arange(2 * RATE)),
        "rooms/mono/room.flac": 0.2 * rng.normal(size=800) * np.exp(-np.arange(800) / 100),
    }
    for name, samples in recordings.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        soundfile.write(folder / name, samples, RATE)
    (folder / "speech/segments.tsv").write_text("path\tstart\tend\na.wav\t0\t5\n")
    credits = "path\tstart_s\tseconds\nambience/wind.wav\t0\t2\nevents/beep.wav\t0.5\t1\n"
    (folder / "sounds/credits.tsv").write_text(credits)
    return folder
