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
        self.shrinkage, self.step_size = self.parameters[0].new_zeros(2)

    @staticmethod
    def _initial_state(parameter: Tensor) -> dict[str, list[Tensor]]:
        """A bias has no sides to rotate, which leaves plain Adam."""
        sides = parameter.shape if parameter.ndim == 2 else ()
        return {
            "moments": [torch.zeros_like(parameter), torch.zeros_like(parameter)],
            "covariances": [parameter.new_zeros(side, side) for side in sides],
            "bases": [torch.eye(side, device=parameter.device) for side in sides],
        }

    @staticmethod
    def _refresh(state: dict[str, list[Tensor]], first: bool) -> None:
        """One power iteration, with the second moment kept in the order of the basis."""
        for axis, covariance in enumerate(state["covariances"]):
            basis, square = state["bases"][axis], state["moments"][1]
            if first:
                basis.copy_(torch.linalg.eigh(covariance.double().cpu())[1].flip(1))
                continue
            image = covariance @ basis
            order = (basis * image).sum(0).argsort(descending=True)
            square.copy_(square.index_select(axis, order))
            basis.copy_(torch.linalg.qr(image[:, order] / covariance.trace())[0])

    def prepare(self, rate: float, steps_done: int) -> None:
        """All that differs from one step to the next, so that `step` can be replayed."""
        steps = steps_done + 1
        self.shrinkage.fill_(1 - rate * self.weight_decay)
        self.step_size.fill_(rate * (1 - MEMORY**steps) ** 0.5 / (1 - MOMENTUM**steps))
        if steps_done % REFRESH_STEPS == 1:
            for state in self.state:
                self._refresh(state, first=steps_done == 1)

    @torch.no_grad()
    def step(self) -> None:
        for parameter, state in zip(self.parameters, self.state, strict=True):
            gradient, bases = parameter.grad, state["bases"]
            assert gradient is not None
            if bases:
                state["covariances"][0].lerp_(gradient @ gradient.T, 1 - MEMORY)
                state["covariances"][1].lerp_(gradient.T @ gradient, 1 - MEMORY)
            mean, square = state["moments"]
            mean.lerp_(gradient, 1 - MOMENTUM)
            square.lerp_((_rotated(gradient, bases) if bases else gradient) ** 2, 1 - MEMORY)
            update = (_rotated(mean, bases) if bases else mean) / (square.sqrt() + 1e-10)
            if bases:
                update = bases[0] @ update @ bases[1].T
                parameter.mul_(self.shrinkage)
            parameter.addcmul_(update, self.step_size, value=-1)
