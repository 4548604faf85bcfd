import numpy as np
import pytest
import torch
from hypothesis import given
from support import box, text_boxes

from farread.geometry.quads import height_px, ious
from farread.models.detector import find_boxes
from farread.models.pair import find_pair
from farread.recipe import Training
from farread.run.folder import RunFolder
from farread.run.plan import plan_student
from farread.run.worker import load_held_out, load_scenes
from farread.training import loop
from farread.training.loss import kernel_loss
from farread.training.network import TrainableDetector
from farread.training.student import train_detector
from farread.training.targets import draw_targets
from farread.training.tuning import SHIFTS, tune


@given(text_boxes)
def test_a_perfect_output_decodes_to_the_labels_box(quad):
    quad = quad + 300
    kernels, _ = draw_targets((800, 800), [quad], [], 1.6)
    (found,) = find_boxes(kernels, min_score=0.3)
    assert ious(found.quad[None], quad[None]) > (0.6 if height_px(quad) > 12 else 0.15)


def test_an_ignore_region_has_no_gradient_but_a_label_in_it_does():
    maps = draw_targets((120, 60), [box(20, 20, 30, 12)], [box(10, 10, 90, 40)], 1.6)
    logits = torch.zeros(60, 120, requires_grad=True)
    kernel_loss(logits, *map(torch.from_numpy, maps)).backward()
    assert not logits.grad[10:50, 60:100].any()
    assert logits.grad[26, 35] < 0 < logits.grad[26, 110]


@pytest.fixture(scope="module")
def scenes(learnt):
    run = RunFolder(learnt.run)
    plan = plan_student(run.read_job(), run.store).train
    return load_scenes(run.store, plan.training[0]), load_held_out(run.store, plan.tuning)


def test_training_from_a_checkpoint_ends_as_if_it_had_never_stopped(scenes, monkeypatch):
    monkeypatch.setattr(loop, "CHECKPOINT_SECONDS", -1)
    teacher, settings = find_pair("builtin", None).detector, Training(steps=8, batch_size=2)

    def train(checkpoint):
        saved, steps = [], []
        options = {"checkpoint": checkpoint, "save": saved.append, "on_step": steps.append}
        return (
            train_detector(teacher, scenes[0], [], settings, **options),
            saved,
            steps,
        )

    whole, checkpoints, _ = train(None)
    resumed, _, steps = train(checkpoints[4])
    assert steps == [6, 7, 8]
    assert whole.detector != teacher
    assert (resumed.detector, resumed.losses) == (whole.detector, whole.losses)


def test_tuning_passes_over_a_bad_checkpoint_and_raises_the_scores_of_a_timid_one(scenes):
    network = TrainableDetector(find_pair("builtin", None).detector)
    weights = {
        name: w.detach().numpy() for name, w in zip(network.names, network.weights, strict=True)
    }
    blank = network.export({name: np.zeros_like(w) for name, w in weights.items()}, shift=-9)
    tuning = tune([(1, network.export(weights, shift=-3)), (2, blank)], scenes[1], last_step=2)
    assert (tuning.step, tuning.calibrated) == (1, True)
    assert tuning.shift == max(SHIFTS)
