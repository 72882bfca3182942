import subprocess
import sys

import numpy as np
import torch

from tools.training import export, voices
from tools.training.chance import Chance
from tools.training.corpus import load_corpus
from tools.training.features import istft, stft
from tools.training.network import Network
from tools.training.scenes import SceneMaker
from tools.training.train import BATCH, Trainer
from tools.training.weights import pack_weights, unpack_weights


def run_module(name, *arguments):
    subprocess.run([sys.executable, "-m", name, *map(str, arguments)], check=True)


def test_the_transform_inverts():
    samples = Chance(0).noise(4096)
    assert np.allclose(istft(stft(samples)), samples[:-256], atol=1e-5)


def test_scenes_are_finite_fresh_and_labelled(corpus, tmp_path):
    make_scene = SceneMaker(load_corpus(corpus, tmp_path / "cache"), Chance(1))
    scenes = [make_scene() for _ in range(200)]
    assert all(np.isfinite(scene.mixture).all() for scene in scenes)
    assert len({scene.mixture.tobytes() for scene in scenes}) == len(scenes)
    silent = [scene for scene in scenes if not scene.speech.any()]
    assert 10 < len(silent) < 60
    assert not any(scene.near_speech.any() for scene in silent)
    assert sum(scene.near_speech[0] for scene in scenes) > 30, "speech from the first sample"


def test_drawing_out_keeps_the_pitch():
    tone = np.sin(0.1 * np.arange(16384, dtype=np.float32)) * (np.arange(16384) < 4000)
    slow = voices.draw_out(tone, 3)
    assert slow[10000:11000].std() > 0.65 > 0.01 > slow[14000:].std()
    assert np.abs(np.fft.rfft(slow)).argmax() == round(0.1 * len(slow) / (2 * np.pi))


def test_the_network_does_not_see_the_future():
    features = torch.randn(1, 40, 128, 3)
    changed = torch.cat([features[:, :30], -features[:, 30:]], 1)
    network = Network()
    for first, second in zip(network(features, None)[:2], network(changed, None)[:2], strict=True):
        assert torch.allclose(first[:, :30], second[:, :30], atol=1e-5)
        assert not torch.allclose(first[:, 30:], second[:, 30:], atol=1e-5)


def test_unpacked_weights_give_the_same_output():
    torch.manual_seed(0)
    network, features = Network(), torch.randn(1, 40, 128, 3)
    share = network(features, None)[0]
    unpacked_share = unpack_weights(pack_weights(network))(features, None)[0]
    assert (share - unpacked_share).std() < 0.02 * share.std()


def test_steps_lower_the_loss(corpus, tmp_path):
    torch.manual_seed(0)
    chance = Chance(2)
    make_scene = SceneMaker(load_corpus(corpus, tmp_path / "cache"), chance)
    scenes = [make_scene() for _ in range(BATCH)]
    trainer = Trainer(tmp_path / "checkpoint.pt", Network())
    losses = [sum(trainer.step(scenes, chance, 0.03)) for _ in range(10)]
    assert losses[-1] < losses[0] - 0.01


def test_training_resumes_and_exports(corpus, tmp_path):
    run_module("tools.training.train", corpus, tmp_path, "--also", corpus, "--minutes", 1e-6)
    first = Trainer(tmp_path / "checkpoint.pt", Network())
    run_module("tools.training.train", corpus, tmp_path, "--minutes", first.minutes + 1e-6)
    assert (first.steps, Trainer(tmp_path / "checkpoint.pt", Network()).steps) == (1, 2)

    run_module("tools.training.export", tmp_path, "--into", tmp_path)
    for path in (export.WEIGHTS, export.REFERENCE):
        assert (tmp_path / path).stat().st_size == (export.ROOT / path).stat().st_size
