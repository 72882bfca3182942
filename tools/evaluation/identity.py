"""How well a speaker encoder tells who is talking, as an equal error rate."""

from collections.abc import Callable

import numpy as np
import scipy.linalg
from numpy.typing import NDArray

Embeddings = NDArray[np.float64]
Speakers = NDArray[np.str_]
Verifier = Callable[[Embeddings, Embeddings, Speakers], float]

# The adapted attacker tries each, and we count the best.
KEPT_DIMENSIONS = (20, 40, 80, 160)
SHRINKAGE = 0.1


def equal_error_rate(same: NDArray[np.float64], different: NDArray[np.float64]) -> float:
    thresholds = np.sort(np.concatenate([same, different]))
    missed = np.searchsorted(np.sort(same), thresholds) / len(same)
    accepted = 1 - np.searchsorted(np.sort(different), thresholds) / len(different)
    closest = np.abs(missed - accepted).argmin()
    return float(missed[closest] + accepted[closest]) / 2


def _unit(rows: Embeddings) -> Embeddings:
    scaled: Embeddings = rows / np.linalg.norm(rows, axis=-1, keepdims=True)
    return scaled


def single_error(enrolled: Embeddings, trials: Embeddings, speakers: Speakers) -> float:
    """Each utterance against each other one."""
    scores = _unit(enrolled) @ _unit(trials).T
    same = speakers[:, None] == speakers
    return equal_error_rate(scores[same & ~np.eye(len(same), dtype=bool)], scores[~same])


def pooled_error(enrolled: Embeddings, trials: Embeddings, speakers: Speakers) -> float:
    """Each utterance against each speaker's mean, which leaves out the utterance of that rank."""
    rank = np.array([np.sum(speakers[:index] == name) for index, name in enumerate(speakers)])
    same: list[float] = []
    different: list[float] = []
    for trial, name, left_out in zip(_unit(trials), speakers, rank, strict=True):
        for claimed in np.unique(speakers):
            model = _unit(enrolled[(speakers == claimed) & (rank != left_out)]).mean(0)
            (same if claimed == name else different).append(trial @ _unit(model))
    return equal_error_rate(np.array(same), np.array(different))


def adapted_error(
    error: Verifier,
    known: Embeddings,
    known_speakers: Speakers,
    heard: Embeddings,
    speakers: Speakers,
) -> float:
    """Scores in the space in which linear discriminant analysis best parts the known speakers."""
    means = {name: known[known_speakers == name].mean(0) for name in np.unique(known_speakers)}
    centres = np.stack([means[name] for name in known_speakers])
    within = np.cov((known - centres).T)
    within += SHRINKAGE * within.trace() / len(within) * np.eye(len(within))
    directions = scipy.linalg.eigh(np.cov(centres.T), within)[1][:, ::-1]
    projected = (heard - known.mean(0)) @ directions
    return min(
        error(projected[:, :kept], projected[:, :kept], speakers) for kept in KEPT_DIMENSIONS
    )
