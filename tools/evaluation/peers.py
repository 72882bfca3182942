"""What a user could pick instead: nothing, Silero VAD with a mute, or GTCRN's remainder."""

from importlib.metadata import distribution
from pathlib import Path

import numpy as np
import onnxruntime
from numpy.typing import NDArray
from scipy.ndimage import maximum_filter1d

from tools.evaluation.scenes import PACKET, RATE, Scene, Signal
from tools.training.features import HOP, istft, stft

CHUNK = 512
CONTEXT = 64
# The same early opening and late closing as our gate: 64 and 256 ms.
CHUNKS_BEFORE = 2
CHUNKS_AFTER = 8


def unprocessed(scene: Scene) -> Signal:
    received = scene.mixture
    for packet in scene.lost_packets:
        received[packet * PACKET : (packet + 1) * PACKET] = 0
    return received


def _on_one_thread(model: object) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    return onnxruntime.InferenceSession(str(model), options)


class Gtcrn:
    """A speech enhancer, from its authors' streaming ONNX model."""

    def __init__(self, model: Path) -> None:
        self.session = _on_one_thread(model)

    def enhance(self, audio: Signal) -> Signal:
        spectra = stft(np.pad(audio, (0, HOP + -len(audio) % HOP)).astype(np.float32))
        names = [port.name for port in self.session.get_inputs()]
        state = [np.zeros(port.shape, np.float32) for port in self.session.get_inputs()[1:]]
        for frame in spectra:
            parts = frame.view(np.float32).reshape(1, -1, 1, 2)
            parts[:], *state = self.session.run(
                None, dict(zip(names, [parts, *state], strict=True))
            )
        return istft(spectra)[: len(audio)].astype(float)

    def subtract(self, scene: Scene) -> Signal:
        return scene.mixture - self.enhance(scene.mixture)


class Silero:
    def __init__(self) -> None:
        model = distribution("silero-vad").locate_file("silero_vad/data/silero_vad.onnx")
        self.session = _on_one_thread(model)

    def probabilities(self, audio: Signal) -> Signal:
        """One for each chunk."""
        padded = np.pad(audio, (CONTEXT, -len(audio) % CHUNK)).astype(np.float32)[None]
        inputs = {"state": np.zeros((2, 1, 128), np.float32), "sr": np.array(RATE, np.int64)}
        probabilities = []
        for start in range(0, len(audio), CHUNK):
            inputs["input"] = padded[:, start : start + CONTEXT + CHUNK]
            probability, inputs["state"] = self.session.run(None, inputs)
            probabilities.append(probability[0, 0])
        return np.array(probabilities)

    def gate_level(self, audio: Signal) -> Signal:
        """For each sample, the highest threshold at which the gate is open."""
        size = CHUNKS_BEFORE + 1 + CHUNKS_AFTER
        held: Signal = maximum_filter1d(
            self.probabilities(audio), size, origin=size // 2 - CHUNKS_BEFORE
        )
        return np.repeat(held, CHUNK)[: len(audio)]

    def mute(self, scene: Scene) -> Signal:
        received = unprocessed(scene)
        speech: NDArray[np.bool_] = self.gate_level(received) > 0.5
        return np.where(speech, 0, received)
