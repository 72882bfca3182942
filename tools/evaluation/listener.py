"""Whisper as the eavesdropper."""

import argparse
import hashlib
from pathlib import Path

import ctranslate2
import numpy as np
from transformers import WhisperProcessor

from tools.evaluation import measures
from tools.evaluation.scenes import RATE, Scene, Signal, at_rms
from tools.evaluation.tables import percent

LISTENING_RMS = 0.05
PROMPT = ["<|startoftranscript|>", "<|en|>", "<|transcribe|>", "<|notimestamps|>"]
# Room for any of our transcripts, and an end to the loops that Whisper falls into on noise.
MOST_TOKENS = 96
LONGEST_S = 30


def add_listener_options(parser: argparse.ArgumentParser) -> None:
    def count(text: str) -> int:
        if int(text) < 1:
            raise argparse.ArgumentTypeError("must be at least 1")
        return int(text)

    parser.add_argument("--whisper", choices=["none", "tiny", "base", "small"], default="base")
    parser.add_argument("--utterances", type=count, default=30, help="listened to for each figure")
    parser.add_argument("--cache", type=Path, default=Path("runs/listener"))


class Listener:
    """Greedy decoding with 8-bit weights. Transcripts are kept by the audio's hash."""

    def __init__(self, size: str, cache: Path) -> None:
        name = f"openai/whisper-{size}"
        converted = cache / f"whisper-{size}"
        self.transcripts = cache / f"transcripts-{size}"
        self.transcripts.mkdir(parents=True, exist_ok=True)
        if not (converted / "model.bin").exists():
            converter = ctranslate2.converters.TransformersConverter(name)
            converter.convert(str(converted), quantization="int8", force=True)
        self.processor = WhisperProcessor.from_pretrained(name)
        self.model = ctranslate2.models.Whisper(str(converted), compute_type="int8")

    @staticmethod
    def from_options(options: argparse.Namespace) -> "Listener | None":
        return None if options.whisper == "none" else Listener(options.whisper, options.cache)

    def _transcribe(self, audio: Signal) -> str:
        features = self.processor(audio, sampling_rate=RATE, return_tensors="np").input_features
        prompt = self.processor.tokenizer.convert_tokens_to_ids(PROMPT)
        view = ctranslate2.StorageView.from_array(np.ascontiguousarray(features))
        # The limit counts the prompt's half of the context too.
        (result,) = self.model.generate(view, [prompt], beam_size=1, max_length=2 * MOST_TOKENS)
        return str(
            self.processor.tokenizer.decode(
                result.sequences_ids[0],
                skip_special_tokens=True,
                clean_up_tokenization_spaces=False,
            )
        )

    def __call__(self, audio: Signal) -> str:
        audio = at_rms(audio, LISTENING_RMS)
        kept = self.transcripts / hashlib.sha256(audio.tobytes()).hexdigest()
        if not kept.exists():
            pieces = np.split(audio, range(LONGEST_S * RATE, len(audio), LONGEST_S * RATE))
            kept.write_text(" ".join(self._transcribe(piece) for piece in pieces), "utf-8")
        return kept.read_text("utf-8")


def words_and_leak(listener: Listener | None, group: list[Scene], outputs: list[Signal]) -> str:
    leak = f"{np.mean(list(map(measures.leak, group, outputs))):.3f}"
    if listener is None:
        return leak
    heard = measures.words_heard([s.transcript for s in group], list(map(listener, outputs)))
    return f"{percent(heard)} / {leak}"
