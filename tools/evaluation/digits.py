"""The attacker who trains on our output to read spoken digits, as in a PIN."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import soundfile
import soxr
import torch
from torch import Tensor
from torch.nn import functional

from tools.evaluation.practice import over_ambience
from tools.evaluation.reader import Reader, fit, log_bands
from tools.evaluation.scenes import RATE, SPEECH_RMS, Scene, Signal, at_rms
from tools.training.features import HOP

SLOT = 96 * HOP
ONSET = RATE // 4
DIGITS_IN_STREAM = 25
SNRS_DB = (0, 10, 20, 30)
# Of each talker's fifty takes of a digit.
TEST_TAKES = 10
TRAINING_PASSES = 2
STEPS = 700


class Digits:
    """The attacker knows the talkers, the site's ambiences and when each digit starts."""

    def __init__(self, folder: Path, ambiences: list[Signal]) -> None:
        self.ambiences = ambiences
        self.training: list[tuple[int, Signal]] = []
        self.test: list[tuple[int, Signal]] = []
        for path in sorted(folder.glob("*_*_*.wav")):
            digit, _, take = path.stem.split("_")
            samples, rate = soundfile.read(path)
            spoken = at_rms(soxr.resample(samples, rate, RATE)[: SLOT - 2 * ONSET], SPEECH_RMS)
            (self.test if int(take) < TEST_TAKES else self.training).append((int(digit), spoken))
        if not self.training:
            raise FileNotFoundError(f"no recordings named DIGIT_TALKER_TAKE.wav in {folder}")

    def _heard(
        self, system: Callable[[Scene], Signal], recordings: list[tuple[int, Signal]]
    ) -> tuple[Tensor, Tensor]:
        rng = np.random.default_rng(0)
        order = rng.permutation(len(recordings))
        levels = []
        for index, group in enumerate(np.array_split(order, len(order) // DIGITS_IN_STREAM)):
            slots = [np.pad(recordings[i][1], (ONSET, SLOT))[:SLOT] for i in group]
            speech = np.concatenate([np.zeros(SLOT), *slots])
            output = system(
                over_ambience(speech, SNRS_DB[index % len(SNRS_DB)], self.ambiences, rng)
            )
            levels += log_bands(output).split(SLOT // HOP, 1)[1:]
        return torch.stack(levels), torch.tensor([recordings[i][0] for i in order])

    def share_read(self, system: Callable[[Scene], Signal]) -> float:
        torch.manual_seed(0)
        levels, digits = self._heard(system, self.training * TRAINING_PASSES)
        reader = Reader(10)

        def loss_of(batch: Tensor) -> Tensor:
            return functional.cross_entropy(reader(levels[batch]).logsumexp(-1), digits[batch])

        fit(reader, loss_of, len(digits), STEPS)
        heard, spoken = self._heard(system, self.test * TRAINING_PASSES)
        with torch.no_grad():
            return float((reader(heard).logsumexp(-1).argmax(1) == spoken).float().mean())
