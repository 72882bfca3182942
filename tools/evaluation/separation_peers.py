"""Public separators. Each returns its outputs as the first microphone has them, one to a row."""

import warnings

import numpy as np
import pyroomacoustics
from sklearn.decomposition import FastICA
from sklearn.exceptions import ConvergenceWarning

from tools.evaluation.scenes import Signal

# 128 ms. On measured rooms, AuxIVA does better with these than with shorter frames.
FRAME = 2048
# Without it, a band that is silent or the same in each channel makes AuxIVA's matrices singular.
DITHER = 1e-7


def auxiva(mixture: Signal) -> Signal:
    """The whole recording at once, with pyroomacoustics' 20 iterations."""
    stft, hop = pyroomacoustics.transform.stft, FRAME // 2
    window = np.sqrt(pyroomacoustics.hann(FRAME))
    padded = np.pad(mixture, ((0, FRAME), (0, 0)))
    padded += np.random.default_rng(0).normal(0, DITHER, padded.shape)
    outputs = pyroomacoustics.bss.auxiva(stft.analysis(padded, FRAME, hop, win=window))
    return np.asarray(stft.synthesis(outputs, FRAME, hop, win=window)[hop:][: len(mixture)].T)


def fastica(mixture: Signal, block: int) -> list[Signal]:
    """By block, each in no particular order."""
    outputs = []
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        for part in np.array_split(mixture, range(block, len(mixture) - block // 2, block)):
            ica = FastICA(2, whiten_solver="eigh", random_state=0)
            outputs.append((ica.fit_transform(part) * ica.mixing_[0]).T)
    return outputs
