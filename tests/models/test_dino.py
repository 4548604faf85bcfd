"""Grounding DINO's real weights are out of reach, so a tiny one starts from nothing."""

import pytest
import torch
import transformers
from support import read_xml

import farread
from farread.evaluation.detection import match
from farread.models.bundle import bundle_folder, unbundle
from farread.models.dino import Dino
from farread.recipe import Reading, Recipe, Training
from farread.run.folder import RunFolder
from farread.run.rounds import Round
from farread.run.scenes import load_scenes
from farread.training.teaching import Course, train_detector


def write_tiny_dino(folder):
    torch.manual_seed(0)
    vocabulary = {f"[unused{n}]": n for n in range(1100)}
    for token, n in {
        "[PAD]": 0,
        "[UNK]": 100,
        "[CLS]": 101,
        "[SEP]": 102,
        "[MASK]": 103,
        ".": 1012,
        "text": 1050,
    }.items():
        vocabulary[token] = vocabulary.pop(f"[unused{n}]")
    transformers.BertTokenizer(vocabulary).save_pretrained(folder)
    config = transformers.GroundingDinoConfig(
        backbone_config=transformers.ResNetConfig(
            embedding_size=16,
            hidden_sizes=[16, 32, 32],
            depths=[1, 1, 1],
            layer_type="basic",
            out_indices=[2, 3],
        ),
        text_config=transformers.BertConfig(
            vocab_size=1100,
            hidden_size=16,
            num_hidden_layers=1,
            num_attention_heads=1,
            intermediate_size=16,
        ),
        d_model=32,
        encoder_layers=1,
        decoder_layers=2,
        encoder_ffn_dim=32,
        decoder_ffn_dim=32,
        encoder_attention_heads=2,
        decoder_attention_heads=2,
        encoder_n_points=1,
        num_feature_levels=2,
        num_queries=60,
        max_text_len=8,
    )
    transformers.GroundingDinoForObjectDetection(config).save_pretrained(folder)
    return folder


@pytest.fixture(scope="module")
def scenes(learnt):
    run = RunFolder(learnt.run)
    return load_scenes(run.store, Round(run.read_job(), run.store).training)


@pytest.fixture(scope="module")
def tiny(scenes, tmp_path_factory):
    """Before and after training."""
    untrained = bundle_folder(write_tiny_dino(tmp_path_factory.mktemp("dino")))
    settings = Training(
        steps=300,
        batch_size=4,
        learning_rate=3e-3,
        ema_decay=0.9,
        teacher_share=0,
        replay_share=0,
        pictures="plain",
    )
    return untrained, train_detector(Course(untrained, scenes, [], settings)).detector


def test_a_tiny_one_learns_to_find_text(tiny, scenes):
    before, after = (
        match((scene, dino.detect(scene.crop.image(), 0.5)) for scene in scenes[::4]).figures(0.5)
        for dino in map(Dino, tiny)
    )
    assert (before.precision or 0) < 0.1
    assert after.precision > 0.4
    assert after.near_recall > before.near_recall + 0.3


def test_it_teaches_and_its_student_opens_in_transformers(tiny, streets, tmp_path):
    (teacher := tmp_path / "teacher").mkdir()
    for name, content in unbundle(tiny[1]).items():
        (teacher / name).write_bytes(content)
    video, run = next(iter(streets)), tmp_path / "run"
    recipe = Recipe(training=Training(steps=2, batch_size=4), reading=Reading(step_share=0))
    result = farread.learn(video, run, teacher=teacher, reader="builtin", recipe=recipe)
    assert result.inputs[0].labels > 20
    _, notes = transformers.GroundingDinoForObjectDetection.from_pretrained(
        result.student / "detector", output_loading_info=True
    )
    assert not any(notes.values())
    assert bundle_folder(result.student / "detector") != tiny[1]
    assert any(read_xml(*farread.detect(video, tmp_path, model=result.student)).values())

    farread.learn(video, run, teacher="builtin")
    assert not list((result.student / "detector").iterdir())


@pytest.mark.parametrize("name", ["model.safetensors", "tokenizer.json"])
def test_a_folder_that_lacks_a_part_is_refused(tmp_path, name):
    (write_tiny_dino(tmp_path) / name).unlink()
    with pytest.raises(farread.InputError, match="tokenizer's files"):
        farread.load(tmp_path, reader="builtin")
