"""Grounding DINO's real weights are out of reach, so a tiny one starts from nothing."""

import cv2
import numpy as np
import pytest
import torch
import transformers
from support import box, read_xml

import farread
from farread.evaluation.detection import match
from farread.geometry.quads import stack
from farread.labels import Label
from farread.models.bundle import bundle_folder, unbundle
from farread.models.dino import Dino
from farread.recipe import Reading, Recipe, Training
from farread.sampling.crops import Crop
from farread.sampling.scenes import Scene
from farread.training.teaching import Course, train_detector
from farread.video.encode import write_video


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
            embedding_size=8,
            hidden_sizes=[8, 16, 32],
            depths=[1, 1, 1],
            layer_type="basic",
            out_indices=[3],
        ),
        text_config=transformers.BertConfig(
            vocab_size=1100,
            hidden_size=16,
            num_hidden_layers=1,
            num_attention_heads=1,
            intermediate_size=16,
        ),
        d_model=64,
        encoder_layers=1,
        decoder_layers=2,
        encoder_ffn_dim=32,
        decoder_ffn_dim=32,
        encoder_attention_heads=2,
        decoder_attention_heads=2,
        encoder_n_points=1,
        num_feature_levels=2,
        num_queries=200,
        max_text_len=8,
    )
    transformers.GroundingDinoForObjectDetection(config).save_pretrained(folder)
    return folder


def sign_passing(count):
    """One word that crosses a plain wall: as much as a tiny model can learn in seconds."""
    for index in range(count):
        image, x, y = np.full((320, 448, 3), 190, np.uint8), 120 + 5 * index, 140 + 2 * index
        cv2.putText(image, "EXIT", (x + 3, y + 18), cv2.FONT_HERSHEY_SIMPLEX, 0.8, (0, 0, 0), 2)
        label = Label(box(x, y, 54, 21), 1, "EXIT", "given", 1)
        yield Scene("", index, (label,), stack([]), Crop.of(image))


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    """Before and after training."""
    untrained = bundle_folder(write_tiny_dino(tmp_path_factory.mktemp("dino")))
    settings = Training(200, 4, 3e-3, 0, 0.8, teacher_share=0, replay_share=0, pictures="plain")
    return untrained, train_detector(
        Course(untrained, list(sign_passing(4)), [], settings)
    ).detector


def test_a_tiny_one_learns_to_find_text(tiny):
    before, after = (
        match((s, dino.detect(s.crop.image(), 0)[:1]) for s in sign_passing(20)).figures(0)
        for dino in map(Dino, tiny)
    )
    assert before.near_recall < 0.2
    assert after.near_recall > 0.8


def test_it_teaches_and_its_student_opens_in_transformers(tiny, tmp_path):
    (teacher := tmp_path / "teacher").mkdir()
    for name, content in unbundle(tiny[1]).items():
        (teacher / name).write_bytes(content)
    video, run = tmp_path / "a.mp4", tmp_path / "run"
    write_video(video, [scene.crop.image() for scene in sign_passing(20)], 15)
    recipe = Recipe(training=Training(steps=2, batch_size=4), reading=Reading(step_share=0))
    result = farread.learn(video, run, teacher=teacher, reader="builtin", recipe=recipe)
    assert result.inputs[0].labels >= 18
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
