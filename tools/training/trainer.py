"""One step of training, and the checkpoint that resumes it."""

from pathlib import Path

import torch
from torch import Tensor
from torch.nn import functional

from tools.training.loss import share_loss
from tools.training.network import LOOK_AHEAD, Network
from tools.training.soap import Soap
from tools.training.supply import Batch

WARM_UP_STEPS = 100
WEIGHT_DECAY = 0.05
PRESENCE_WEIGHT = 0.25
# Libraries choose their kernels in the first steps, which a recording must not hold.
STEPS_BEFORE_RECORDING = 3


class Trainer:
    def __init__(self, checkpoint: Path, start: Network, example: Batch) -> None:
        """Every tensor that a step uses stays in its place, so that a GPU can replay the step."""
        self.checkpoint, self.device = checkpoint, example.features.device
        self.network = start.to(self.device)
        self.optimiser = Soap(self.network.parameters(), WEIGHT_DECAY)
        self.share_loss = share_loss
        self.on_gpu = self.device.type == "cuda"
        self.batch = Batch(*(x.clone() if self.on_gpu else x.float() for x in example))
        shape = (2, 1, len(example.features), self.network.memory.hidden_size)
        self.memory = torch.zeros(shape, device=self.device)
        self.losses = torch.zeros(2, device=self.device)
        self.recording: torch.cuda.CUDAGraph | None = None
        self.steps, self.minutes = 0, 0.0
        if checkpoint.exists():
            self._resume()
        self.record_at = self.steps + STEPS_BEFORE_RECORDING

    def _resume(self) -> None:
        saved = torch.load(self.checkpoint, self.device)
        self.network.load_state_dict(saved["network"])
        self.optimiser.state = saved["optimiser"]
        self.steps, self.minutes = saved["steps"], saved["minutes"]

    def save(self) -> None:
        if not all(parameter.isfinite().all() for parameter in self.network.parameters()):
            raise FloatingPointError("training has diverged: resume it with a lower --rate")
        partial = self.checkpoint.with_suffix(".partial")
        saved = {
            "network": self.network.state_dict(),
            "optimiser": self.optimiser.state,
            "steps": self.steps,
            "minutes": self.minutes,
        }
        torch.save(saved, partial)
        partial.replace(self.checkpoint)

    def _learn(self) -> None:
        batch = self.batch
        hidden, cell = self.memory * batch.continues[:, None]
        with torch.autocast("cuda", torch.bfloat16, self.on_gpu, cache_enabled=False):
            share, presence, after = self.network(batch.features, (hidden, cell))
        band_loss = self.share_loss(
            share[:, LOOK_AHEAD:].float(), batch.speech.float(), batch.background.float()
        )
        presence_loss = functional.binary_cross_entropy_with_logits(
            presence[:, LOOK_AHEAD:].float(), batch.near_speech.float()
        )
        self.network.zero_grad()
        torch.autograd.backward(band_loss + PRESENCE_WEIGHT * presence_loss)
        torch.nn.utils.clip_grad_norm_(self.network.parameters(), 1)
        self.optimiser.step()
        with torch.no_grad():
            self.memory.copy_(torch.stack(after))
            self.losses.copy_(torch.stack([band_loss, presence_loss]))

    def step(self, batch: Batch, rate: float) -> Tensor:
        """Returns the losses of the share and of presence."""
        for place, values in zip(self.batch, batch, strict=True):
            place.copy_(values)
        self.optimiser.prepare(rate * min(1, (self.steps + 1) / WARM_UP_STEPS), self.steps)
        # Launching so many small kernels one by one takes longer than running them.
        if self.on_gpu and self.steps == self.record_at:
            self.recording = torch.cuda.CUDAGraph()
            with torch.cuda.graph(self.recording, None, torch.cuda.Stream(), "thread_local"):
                self._learn()
        if self.recording is None:
            self._learn()
        else:
            self.recording.replay()
        self.steps += 1
        return self.losses.clone()
