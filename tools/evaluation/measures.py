"""The measures of docs/evaluation.md, each for one scene."""

import re

import jiwer
import numpy as np
from numpy.typing import NDArray
from pystoi import stoi
from transformers.models.whisper.english_normalizer import EnglishTextNormalizer

from tools.evaluation.scenes import LEAD, PACKET, RATE, SPEECH_RMS, TAIL, Scene, Signal

HALF_SECOND = RATE // 2
COMMONEST = re.compile(
    "about|after|also|been|before|could|from|have|here|into|just|know|like|more|much|only|other"
    "|over|said|should|some|such|than|that|their|them|then|there|these|they|this|upon|very|well"
    "|were|what|when|where|which|will|with|would|your"
)


def content_words(text: str) -> set[str]:
    words = re.findall(r"[a-z]{4,}", text.lower().replace("'", ""))
    return {word for word in words if not COMMONEST.fullmatch(word)}


def words_heard(transcripts: list[str], heard: list[str]) -> float:
    spoken = [content_words(transcript) for transcript in transcripts]
    found = sum(len(words & content_words(text)) for words, text in zip(spoken, heard, strict=True))
    return found / sum(len(words) for words in spoken)


def word_error_rate(transcripts: list[str], heard: list[str]) -> float:
    """After Whisper's own normalisation of case, punctuation and numbers."""
    normalise = EnglishTextNormalizer({})
    return float(jiwer.wer(list(map(normalise, transcripts)), list(map(normalise, heard))))


def leak(scene: Scene, output: Signal) -> float:
    """Speech-shaped holes score below zero, and tell as much."""
    return abs(float(stoi(scene.speech, output, RATE, extended=True)))


def share_through(source: Signal, output: Signal) -> float:
    return float(output @ source / (source @ source))


def worst_half_second(scene: Scene, output: Signal) -> float:
    """The most of its amplitude that any half second within 6 dB of the talker's level keeps."""
    starts = range(0, len(output) - HALF_SECOND + 1, HALF_SECOND // 4)
    spans = [slice(start, start + HALF_SECOND) for start in starts]
    spoken = [span for span in spans if np.mean(scene.speech[span] ** 2) > SPEECH_RMS**2 / 4]
    return max(share_through(scene.speech[span], output[span]) for span in spoken)


def background_intactness(scene: Scene, output: Signal) -> float:
    background, output = scene.background[LEAD:-TAIL], output[LEAD:-TAIL]
    norms = np.linalg.norm(background) * np.linalg.norm(output)
    return float(abs(background @ output) / (norms + 1e-20))


def segmental_snr_gain(scene: Scene, speech: Signal) -> float:
    """Over the 20 ms frames within 40 dB of the talker's loudest, unclamped."""

    def power(signal: Signal) -> Signal:
        frames = signal[: len(signal) // PACKET * PACKET].reshape(-1, PACKET)
        return np.asarray((frames**2).sum(1))

    spoken = power(scene.speech) > 1e-4 * power(scene.speech).max()
    ratios = power(scene.background)[spoken] / power(speech - scene.speech)[spoken]
    return float(10 * np.log10(ratios).mean())


def touched(original: Signal, output: Signal) -> NDArray[np.bool_]:
    changed: NDArray[np.bool_] = original.astype(np.float32) != output.astype(np.float32)
    return changed
