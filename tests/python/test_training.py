import subprocess
import sys
import time
from contextlib import closing

import numpy as np
import torch

from tools.training import export, voices
from tools.training.chance import Chance
from tools.training.corpus import load_corpus
from tools.training.features import istft, stft
from tools.training.network import Network
from tools.training.scenes import SceneMaker
from tools.training.supply import DELIVERY, Supply, batches
from tools.training.trainer import Trainer
from tools.training.weights import pack_weights, unpack_weights


def run_module(name, *arguments):
    subprocess.run([sys.executable, "-m", name, *map(str, arguments)], check=True)


def test_the_transform_inverts():
    samples = Chance(0).noise(4096)
    assert np.allclose(istft(stft(samples)), samples[:-256], atol=1e-5)


def test_scenes_are_finite_fresh_and_labelled(corpus):
    make_scene = SceneMaker(load_corpus(corpus), Chance(1))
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
    batch = next(batches(load_corpus(corpus), Chance(2), 4))
    trainer = Trainer(tmp_path / "checkpoint.pt", Network(), batch)
    losses = [trainer.step(batch, 0.1).sum() for _ in range(10)]
    assert losses[-1] < losses[0] - 0.01


def test_workers_make_different_scenes_and_old_ones_give_way(corpus):
    supply = Supply(load_corpus(corpus), (0,), 2, 2 * DELIVERY, torch.device("cpu"))
    with closing(supply):
        first = {tuple(x.flatten()[:512].tolist()) for x in supply.draw(8).background if x[0].any()}
        while supply.made < 4 * DELIVERY:
            supply.draw(1)
            time.sleep(0.1)
    kept = [tuple(x.flatten()[:512].tolist()) for x in supply.kept.background if x[0].any()]
    assert len(set(kept)) == len(kept) > DELIVERY
    assert first and first.isdisjoint(kept)


def test_training_resumes_and_exports(corpus, tmp_path):
    train = ("tools.training.train", corpus, tmp_path, "--batch", 2)
    run_module(*train, "--also", corpus, "--minutes", 1e-6)
    first = torch.load(tmp_path / "checkpoint.pt")
    run_module(*train, "--minutes", first["minutes"] + 1e-6)
    assert torch.load(tmp_path / "checkpoint.pt")["steps"] == 2 * first["steps"] > 0

    run_module("tools.training.export", tmp_path, "--into", tmp_path)
    for path in (export.WEIGHTS, export.REFERENCE):
        assert (tmp_path / path).stat().st_size == (export.ROOT / path).stat().st_size
