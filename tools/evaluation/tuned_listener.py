"""The attacker who fine-tunes a recogniser on our output."""

import argparse
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from transformers import WhisperForConditionalGeneration, WhisperProcessor

from tools.evaluation import measures
from tools.evaluation.element import run_element
from tools.evaluation.listener import LISTENING_RMS, MOST_TOKENS, PROMPT, Listener
from tools.evaluation.practice import other_talkers, over_ambience
from tools.evaluation.scenes import (
    LISTENED_SNRS_DB,
    RATE,
    SPEECH_RMS,
    Scene,
    Scenes,
    Signal,
    at_rms,
)
from tools.evaluation.tables import percent, print_header, print_row

MODEL = "openai/whisper-tiny"
# Whisper pads everything to 30 s. Hearing less at a time makes training several times cheaper.
CONTEXT_S = 17
POSITIONS_PER_S = 50
BATCH = 4
PEAK_RATE = 1e-4
LINES = ["speechprivacy", "revmask method=phaseless"]


class TunedListener:
    def __init__(self) -> None:
        self.processor = WhisperProcessor.from_pretrained(MODEL)
        self.model = WhisperForConditionalGeneration.from_pretrained(MODEL)
        self.prompt = self.processor.tokenizer.convert_tokens_to_ids(PROMPT)
        encoder, positions = self.model.model.encoder, CONTEXT_S * POSITIONS_PER_S
        encoder.config.max_source_positions = positions
        encoder.embed_positions = torch.nn.Embedding.from_pretrained(
            encoder.embed_positions.weight[:positions]
        )
        # Only the ears learn. A decoder that learned would recite the training texts.
        self.model.model.decoder.requires_grad_(False)

    def _features(self, audio: Signal) -> Tensor:
        features: Tensor = self.processor(
            at_rms(audio, LISTENING_RMS),
            sampling_rate=RATE,
            max_length=CONTEXT_S * RATE,
            return_tensors="pt",
        ).input_features
        return features

    def _loss(self, audio: Signal, text: str) -> Tensor:
        words = self.processor.tokenizer(text, add_special_tokens=False).input_ids
        tokens = torch.tensor([*self.prompt, *words, self.processor.tokenizer.eos_token_id])
        features = self._features(audio)
        logits = self.model(features, decoder_input_ids=tokens[None, :-1]).logits
        given = len(self.prompt)
        return torch.nn.functional.cross_entropy(logits[0, given - 1 :], tokens[given:])

    def fit(self, draw: Callable[[], tuple[Signal, str]], steps: int) -> None:
        optimiser = torch.optim.AdamW(p for p in self.model.parameters() if p.requires_grad)
        schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, PEAK_RATE, total_steps=steps)
        for _ in range(steps):
            optimiser.zero_grad()
            for _ in range(BATCH):
                torch.autograd.backward(self._loss(*draw()))
            torch.nn.utils.clip_grad_norm_(self.model.parameters(), 1)
            optimiser.step()
            schedule.step()

    @torch.no_grad()
    def __call__(self, audio: Signal) -> str:
        heard = self.model.model.encoder(self._features(audio))
        tokens: list[int] = []
        newest, cache = self.prompt, None
        while len(tokens) < MOST_TOKENS and newest != [self.processor.tokenizer.eos_token_id]:
            step = self.model(
                encoder_outputs=heard,
                decoder_input_ids=torch.tensor([newest]),
                past_key_values=cache,
                use_cache=True,
            )
            newest, cache = [int(step.logits[0, -1].argmax())], step.past_key_values
            tokens += newest
        return str(self.processor.tokenizer.decode(tokens, skip_special_tokens=True))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="folder with train/ and dev/")
    parser.add_argument("--element", action="append", help="or a line, as in gst-launch")
    parser.add_argument("--steps", type=int, default=150, help=f"of {BATCH} utterances each")
    parser.add_argument("--cache", type=Path, default=Path("runs/listener"))
    arguments = parser.parse_args()

    scenes, rng = Scenes(arguments.corpus / "dev", 60), np.random.default_rng(0)
    group = scenes.at_listened_snrs()
    transcripts = [scene.transcript for scene in group]
    talkers = other_talkers(arguments.corpus / "train/speech")
    talkers = [talker for talker in talkers if len(talker) < (CONTEXT_S - 1) * RATE]
    labels = list(map(Listener("tiny", arguments.cache), talkers))

    def draw(system: Callable[[Scene], Signal]) -> tuple[Signal, str]:
        index = int(rng.integers(len(talkers)))
        speech = np.pad(at_rms(talkers[index], SPEECH_RMS), RATE // 2)
        snr_db = rng.choice(LISTENED_SNRS_DB)
        return system(over_ambience(speech, snr_db, scenes.ambiences, rng)), labels[index]

    print_header("Words heard", "Before tuning", "After", "Chance")
    for line in arguments.element or LINES:
        system, listener = partial(run_element, line, packet_samples=RATE), TunedListener()
        outputs = list(map(system, group))
        before = measures.words_heard(transcripts, list(map(listener, outputs)))
        listener.fit(partial(draw, system), arguments.steps)
        texts = list(map(listener, outputs))
        # What it finds of another utterance's words is luck.
        after, chance = (
            measures.words_heard(transcripts, t) for t in (texts, texts[7:] + texts[:7])
        )
        print_row(f"`{line}`", *map(percent, (before, after, chance)))


if __name__ == "__main__":
    main()
