"""The attacker who trains on our output to redraw the speech's spectrogram, and plays that."""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor

from tools.evaluation.practice import over_ambience
from tools.evaluation.reader import Reader, fit, log_bands
from tools.evaluation.scenes import LISTENED_SNRS_DB, RATE, SPEECH_RMS, Scene, Signal, at_rms
from tools.training.features import BAND_WIDTHS, BANDS, HOP, istft, stft

STREAMS = 200
FRAMES = 96
PIECES = 7
STEPS = 1200
# Cells 45 dB under the talker's mean count as empty, so that pauses do not decide the loss.
EMPTY_LEVEL = np.log10(HOP * SPEECH_RMS**2) - 4.5


class SpectrogramAttack:
    """It hears half an hour of other talkers through `system`, over the site's own ambiences."""

    def __init__(
        self, system: Callable[[Scene], Signal], talkers: list[Signal], ambiences: list[Signal]
    ) -> None:
        rng, length = np.random.default_rng(0), PIECES * FRAMES * HOP
        outputs, targets = [], []
        for index in range(STREAMS):
            turns = [talkers[i] for i in rng.integers(len(talkers), size=4)]
            speech = np.concatenate([np.pad(at_rms(t, SPEECH_RMS), (RATE // 2, 0)) for t in turns])
            speech = np.resize(speech, length)
            snr_db = LISTENED_SNRS_DB[index % len(LISTENED_SNRS_DB)]
            outputs += log_bands(system(over_ambience(speech, snr_db, ambiences, rng))).split(
                FRAMES, 1
            )
            targets += log_bands(speech).clamp(min=EMPTY_LEVEL).split(FRAMES, 1)
        heard, spoken = torch.stack(outputs), torch.stack(targets)
        torch.manual_seed(0)
        self.reader, self.mean = Reader(BANDS), spoken.mean((0, 2))[:, None]

        def loss_of(batch: Tensor) -> Tensor:
            return (self._redrawn(heard[batch]) - spoken[batch]).square().mean()

        fit(self.reader, loss_of, len(heard), STEPS)

    def _redrawn(self, levels: Tensor) -> Tensor:
        redrawn: Tensor = self.reader(levels) + self.mean
        return redrawn

    def __call__(self, output: Signal) -> Signal:
        """Noise under the redrawn spectrogram, which is as intelligible as a whisper."""
        padded = np.pad(output, (0, HOP + -len(output) % HOP))
        with torch.no_grad():
            levels = self._redrawn(log_bands(padded)[None])[0].numpy().T
        spectra = stft(np.random.default_rng(0).normal(size=len(padded)).astype(np.float32))
        spectra[:, :-1] *= np.repeat(10 ** (levels / 2), BAND_WIDTHS, 1)
        spectra[:, -1] = 0
        return istft(spectra)[: len(output)].astype(float)
