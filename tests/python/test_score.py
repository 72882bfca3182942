import json
import subprocess

import numpy as np
import pytest
import soundfile
import soxr
from pystoi import stoi

from tools.evaluation.element import run_element
from tools.evaluation.scenes import RATE


@pytest.mark.parametrize("rate", [8000, 16000, 44100, 48000])
def test_score_agrees_with_pystoi(scene, rate, tmp_path):
    speech = soxr.resample(scene.speech, RATE, rate)
    soundfile.write(tmp_path / "speech.wav", speech, rate, "FLOAT")
    clipped = np.clip(scene.speech, -0.005, 0.005)
    for version in (scene.mixture, clipped, run_element("speechprivacy seed=1", scene)):
        heard = soxr.resample(version, RATE, rate)
        soundfile.write(tmp_path / "heard.wav", heard, rate, "FLOAT")
        command = ["speechprivacy", "score", "--json", "--speech", "speech.wav", "heard.wav"]
        scores = json.loads(subprocess.check_output(command, cwd=tmp_path))
        assert scores["stoi"] == pytest.approx(stoi(speech, heard, rate), abs=0.001)
        assert scores["estoi"] == pytest.approx(stoi(speech, heard, rate, True), abs=0.001)
