"""What a user could pick instead: nothing, or Silero VAD with a mute."""

from importlib.metadata import distribution

import numpy as np
import onnxruntime
from numpy.typing import NDArray
from scipy.ndimage import maximum_filter1d

from tools.evaluation.scenes import PACKET, RATE, Scene, Signal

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


class Silero:
    """On ONNX Runtime, with one thread."""

    def __init__(self) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        model = distribution("silero-vad").locate_file("silero_vad/data/silero_vad.onnx")
        self.session = onnxruntime.InferenceSession(str(model), options)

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
