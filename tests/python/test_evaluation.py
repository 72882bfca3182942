from dataclasses import replace

import numpy as np
import pytest

from tools.evaluation import measures
from tools.evaluation.element import Gst, Stream, run_element
from tools.evaluation.identity import adapted_error, pooled_error, single_error
from tools.evaluation.peers import Silero, unprocessed
from tools.evaluation.scenes import LEAD, RATE


def test_only_content_words_count():
    spoken = ["THEY WERE RATHER COLD HEARTED AND SELFISH"]
    assert measures.words_heard(spoken, ["They were and the"]) == 0
    assert measures.words_heard(spoken, ["Cold-hearted! Cold, cold."]) == 0.5


def test_word_errors_ignore_case_and_punctuation():
    assert measures.word_error_rate(["HE HAD TWO DOGS"], ["He had 2 logs."]) == 0.25


@pytest.mark.parametrize("error", [single_error, pooled_error])
def test_the_adapted_attacker_sees_through_a_change_that_fools_the_lazy_one(error):
    rng = np.random.default_rng(0)
    speakers = np.repeat(np.arange(60), 6).astype(str)
    voices = np.repeat(rng.normal(size=(60, 64)), 6, 0) + 0.3 * rng.normal(size=(360, 64))
    assert error(voices[:120], voices[:120], speakers[:120]) < 0.02
    voices[:, :4] += 20 * rng.normal(size=(360, 4))
    assert error(voices[:120], voices[:120], speakers[:120]) > 0.3
    assert adapted_error(error, voices[120:], speakers[120:], voices[:120], speakers[:120]) < 0.05


def test_a_leak_of_half_a_second_shows(scene):
    output = scene.background.copy()
    assert measures.worst_half_second(scene, output) < 0.1
    span = slice(LEAD + RATE, LEAD + 3 * RATE // 2)
    output[span] = scene.mixture[span]
    assert measures.worst_half_second(scene, output) == pytest.approx(1, abs=0.1)


def test_lost_packets_come_out_as_silence_in_place(scene):
    lossy = replace(scene, lost_packets=frozenset({3, 4, 100}))
    assert np.allclose(run_element("identity", lossy), unprocessed(lossy), atol=1e-7)


def test_the_latency_that_the_element_reports_is_read():
    stream = Stream("speechprivacy")
    assert stream.reported_latency_ns() == 192_000_000
    stream.close()


def test_a_failure_is_an_error_and_no_crash_in_a_host_that_loaded_numpy_first():
    stream = Stream("speechprivacy")
    assert stream.source.push(Gst.Buffer.new_wrapped(bytes(3))) == Gst.FlowReturn.ERROR
    stream.close()


@pytest.mark.parametrize("system", ["element", "silero"])
def test_both_systems_hide_speech_and_leave_the_lead(scene, system):
    output = run_element("speechprivacy", scene) if system == "element" else Silero().mute(scene)
    assert measures.leak(scene, scene.mixture) > 0.5
    assert measures.leak(scene, output) <= 0.1
    assert not measures.touched(scene.mixture, output)[RATE // 2 : RATE].any()
