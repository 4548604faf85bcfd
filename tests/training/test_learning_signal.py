import numpy as np
import pytest
import torch
from hypothesis import given
from msgspec import structs
from support import box, text_boxes

from farread.geometry.quads import height_px, ious, is_convex, stack
from farread.labels import Label
from farread.models.detector import find_boxes
from farread.models.pair import find_pair
from farread.recipe import NAMED, Training
from farread.run.folder import RunFolder
from farread.run.rounds import Round
from farread.run.scenes import load_held_out, load_scenes
from farread.sampling.crops import Crop
from farread.sampling.scenes import Scene
from farread.training import loop
from farread.training.graph import read_graph, shifted
from farread.training.loss import kernel_loss
from farread.training.targets import draw_targets
from farread.training.teaching import Course, train_detector, train_reader
from farread.training.tiles import Tiles
from farread.training.tuning import tune

BUILTIN = find_pair("builtin", None)


@given(text_boxes)
def test_a_perfect_output_decodes_to_the_labels_box(quad):
    quad = quad + 300
    kernels, _ = draw_targets((800, 800), [quad], [])
    (found,) = find_boxes(kernels, min_score=0.3)
    assert ious(found.quad[None], quad[None]) > (0.6 if height_px(quad) > 12 else 0.15)


def test_an_ignore_region_has_no_gradient_but_a_label_in_it_does():
    maps = draw_targets((120, 60), [box(20, 20, 30, 12)], [box(10, 10, 90, 40)])
    logits = torch.zeros(60, 120, requires_grad=True)
    kernel_loss(logits, *map(torch.from_numpy, maps)).backward()
    assert not logits.grad[10:50, 60:100].any()
    assert logits.grad[26, 35] < 0 < logits.grad[26, 110]


@pytest.fixture(scope="module")
def scenes(learnt):
    run = RunFolder(learnt.run)
    first = Round(run.read_job(), run.store)
    return load_scenes(run.store, first.training[:1]), load_held_out(run.store, first.tuning)


@pytest.mark.parametrize("role", ["detector", "reader"])
def test_training_from_a_checkpoint_ends_as_if_it_had_never_stopped(scenes, monkeypatch, role):
    monkeypatch.setattr(loop, "CHECKPOINT_SECONDS", -1)
    monkeypatch.setattr(loop, "CHECKPOINT_SHARE", -1)
    teacher, settings = getattr(BUILTIN, role), Training(steps=8, batch_size=4)

    def train(checkpoint):
        saved, steps = [], []
        course = Course(teacher, scenes[0], [], settings, checkpoint, saved.append, steps.append)
        return (train_reader if role == "reader" else train_detector)(course), saved, steps

    whole, checkpoints, _ = train(None)
    resumed, _, steps = train(checkpoints[4])
    assert steps == [6, 7, 8]
    assert getattr(whole, "detector", whole) != teacher
    assert resumed == whole == train(checkpoints[-1])[0]


def test_a_round_goes_on_from_the_unblended_weights_of_the_one_before(scenes):
    def course(**settings):
        return Course(BUILTIN.detector, scenes[0], [], Training(batch_size=4, steps=2, **settings))

    first = train_detector(course(learning_rate=1e-3, ema_decay=0))
    second = train_detector(course(learning_rate=1e-30), first)
    assert (second.detector, len(second.losses)) == (first.detector, 4)


@pytest.mark.parametrize("name", ["paper", "augment"])
def test_the_published_recipes_leave_the_encoder_as_it_is(scenes, name):
    settings = structs.replace(NAMED[name].training, steps=2, batch_size=4)
    student = train_detector(Course(BUILTIN.detector, scenes[0], [], settings)).detector
    old, new = read_graph(BUILTIN.detector), read_graph(student)
    same = [n for n in old.weight_names() if np.array_equal(old.constants[n], new.constants[n])]
    assert same == old.weight_names(before=["Resize"])
    assert 0 < len(same) < len(old.weight_names())


@pytest.mark.parametrize(("pictures", "scale"), [("plain", 1), ("halved", 0.5)])
def test_the_baselines_show_words_at_one_scale(pictures, scale):
    word = Label(box(150, 100, 60, 20), 1, "EXIT", "given", 1)
    scene = Scene("", 0, (word,), stack([]), Crop.of(np.zeros((256, 384, 3), np.uint8)))
    tiles, rng = Tiles([scene], Training(pictures=pictures)), np.random.default_rng(0)
    heights = [height_px(quad) for _ in range(20) for quad in tiles.draw((112, 80), rng).words]
    assert heights
    assert heights == pytest.approx([20 * scale] * len(heights), abs=0.2)


def test_labels_stay_on_their_words_through_every_stretch_and_mirror():
    image, quad = np.zeros((256, 384, 3), np.uint8), box(150, 100, 60, 20)
    image[100:120, 150:210] = 255
    scene = Scene("", 0, (Label(quad, 1, "EXIT", "given", 1),), stack([]), Crop.of(image))
    tiles, rng = Tiles([scene], Training()), np.random.default_rng(0)
    for _ in range(30):
        tile = tiles._varied(0, quad.mean(0), rng.uniform(0.3, 1), (200, 160), rng)
        rows, columns = np.nonzero(tile.image[..., 0] > 127)
        assert is_convex(tile.words[0])
        assert tile.words[0].mean(0) == pytest.approx(
            (columns.mean() + 0.5, rows.mean() + 0.5), abs=0.7
        )


def test_tuning_passes_over_a_bad_checkpoint_and_compares_the_best_with_its_rival(scenes):
    blank = shifted(BUILTIN.detector, -99)
    candidates = {1: BUILTIN.detector, 2: blank}
    assert (tuning := tune(candidates, blank, scenes[1])).step == 1
    assert tuning.has_gained
    assert tune({2: blank}, BUILTIN.detector, scenes[1]).has_lost


def test_a_reader_that_training_spoilt_is_not_kept(scenes):
    settings = Training(steps=3, learning_rate=0.05, ema_decay=0, teacher_share=0)
    assert train_reader(Course(BUILTIN.reader, *scenes, settings)) == BUILTIN.reader
