"""SOAP (Vyas et al. 2024): Adam in the eigenbasis of each matrix's gradient covariances.

A step costs little more than Adam's at this size, and the network needs far fewer of them.
"""

from collections.abc import Iterable

import torch
from torch import Tensor

MOMENTUM = 0.95
MEMORY = 0.99
REFRESH_STEPS = 20


def _rotated(matrix: Tensor, bases: list[Tensor]) -> Tensor:
    return bases[0].T @ matrix @ bases[1]


class Soap:
    def __init__(self, parameters: Iterable[Tensor], weight_decay: float) -> None:
        self.parameters, self.weight_decay = list(parameters), weight_decay
        self.state = [self._initial_state(parameter) for parameter in self.parameters]

    @staticmethod
    def _initial_state(parameter: Tensor) -> dict[str, list[Tensor]]:
        """A bias has no sides to rotate, which leaves plain Adam."""
        sides = parameter.shape if parameter.ndim == 2 else ()
        return {
            "moments": [torch.zeros_like(parameter), torch.zeros_like(parameter)],
            "covariances": [torch.zeros(side, side) for side in sides],
            "bases": [torch.eye(side) for side in sides],
        }

    @staticmethod
    def _refresh(state: dict[str, list[Tensor]], first: bool) -> None:
        """One power iteration, with the second moment kept in the order of the basis."""
        for axis, covariance in enumerate(state["covariances"]):
            if first:
                state["bases"][axis] = torch.linalg.eigh(covariance.double())[1].flip(1).float()
                continue
            basis = state["bases"][axis]
            image = covariance @ basis
            order = (basis * image).sum(0).argsort(descending=True)
            state["moments"][1] = state["moments"][1].index_select(axis, order)
            state["bases"][axis] = torch.linalg.qr(image[:, order] / covariance.trace())[0]

    @torch.no_grad()
    def step(self, rate: float, steps_done: int) -> None:
        for parameter, state in zip(self.parameters, self.state, strict=True):
            gradient, bases = parameter.grad, state["bases"]
            assert gradient is not None
            if bases:
                state["covariances"][0].lerp_(gradient @ gradient.T, 1 - MEMORY)
                state["covariances"][1].lerp_(gradient.T @ gradient, 1 - MEMORY)
                if steps_done % REFRESH_STEPS == 0:
                    self._refresh(state, first=steps_done == 0)
            mean, square = state["moments"]
            mean.lerp_(gradient, 1 - MOMENTUM)
            square.lerp_((_rotated(gradient, bases) if bases else gradient) ** 2, 1 - MEMORY)
            update = (_rotated(mean, bases) if bases else mean) / (square.sqrt() + 1e-10)
            if bases:
                update = bases[0] @ update @ bases[1].T
                parameter.mul_(1 - rate * self.weight_decay)
            steps = steps_done + 1
            parameter.sub_(update, alpha=rate * (1 - MEMORY**steps) ** 0.5 / (1 - MOMENTUM**steps))
