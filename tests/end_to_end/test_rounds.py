import json
import shutil

import numpy as np
import pytest
from support import read_xml, write_street

import farread
from farread.formats.icdar import IGNORE
from farread.models.pair import find_pair
from farread.recipe import Recipe, Sampling, Training
from farread.run.folder import RunFolder
from farread.run.plan import last_round
from farread.run.rounds import Round
from farread.run.scenes import load_scenes
from farread.run.store import digest
from farread.training import teaching
from farread.training.graph import shifted
from farread.training.tuning import Tuning

BRIEF = Training(steps=2, batch_size=4)


@pytest.fixture
def progress(monkeypatch):
    """Each round's tuning takes its progress from this list."""
    gains = []
    monkeypatch.setattr(teaching, "tune", lambda models, *_: Tuning(max(models), 0, gains.pop(0)))
    return gains


def last_of(path):
    run = RunFolder(path)
    return last_round(run.read_job(), run.store)


def count_labels(run, out):
    frames = (frame for path in farread.export(run, out) for frame in read_xml(path).values())
    return sum(text != IGNORE for frame in frames for _, text, _ in frame)


def test_a_second_round_labels_what_a_timid_teacher_missed(streets, tmp_path, monkeypatch):
    (timid := tmp_path / "timid.onnx").write_bytes(shifted(find_pair("builtin", None).detector, -5))
    monkeypatch.setattr(teaching, "tune", lambda models, *_: Tuning(max(models), 5, 0.1))
    run, recipe = tmp_path / "run", Recipe(training=BRIEF)
    farread.label(list(streets)[:2], run, teacher=timid, reader="builtin", recipe=recipe)
    before = count_labels(run, tmp_path / "first")
    farread.train(run)
    assert count_labels(run, tmp_path / "second") > 1.1 * before


@pytest.mark.parametrize(
    ("gains", "done", "kept"), [([0], 1, 1), ([0.2, -0.01], 2, 2), ([0.2, 0.1, -0.2], 3, 2)]
)
def test_rounds_stop_once_held_out_footage_stops_gaining(video_pair, progress, gains, done, kept):
    progress += gains
    result = farread.train(video_pair, recipe=Recipe(training=BRIEF, rounds=9))
    last = last_of(video_pair)
    assert (last.number, last.best.number, progress) == (done, kept, [])
    assert digest((result.student / "detector.onnx").read_bytes()) == last.best.student.model
    assert last.split.stretches == Round(last._job, last._store).split.stretches


@pytest.fixture(scope="module")
def labelled_pair(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pair")
    for seed in (100, 101):
        write_street(folder / f"videos/{seed}.mp4", seed, frame_count=30)
    return farread.label(folder / "videos", folder / "run", teacher="builtin").run


@pytest.fixture
def video_pair(labelled_pair, tmp_path):
    return shutil.copytree(labelled_pair, tmp_path / "run")


def test_without_its_videos_a_run_trains_every_round_on_the_first_labels(video_pair, caplog):
    (job := video_pair / "run.json").write_text(job.read_text().replace(".mp4", ".gone"))
    farread.train(video_pair, recipe=Recipe(training=BRIEF))
    last = last_of(video_pair)
    assert "later rounds keep the first round's labels" in caplog.text
    assert (len(last.student.losses), last.training) == (4, last.before.training)


def test_only_the_first_teachers_reader_confirms_seeds_in_any_generation(video_pair, tmp_path):
    first, recipe = digest(find_pair("builtin", None).reader), Recipe(training=BRIEF)
    student = farread.train(video_pair, recipe=recipe).student
    write_street(video := tmp_path / "new.mp4", 102, frame_count=30)
    for name in ("second", "third"):
        assert digest((student / "reader.onnx").read_bytes()) != first
        student = farread.learn(video, tmp_path / name, teacher=student, recipe=recipe).student
        last = last_of(tmp_path / name)
        assert {c.track.detect.reader for r in (last, last.before) for c in r.new_carries} == {
            first
        }
        assert last.train.lesson.settings.teacher_share > BRIEF.teacher_share

    alone = shutil.copy(student / "reader.onnx", tmp_path)
    shutil.rmtree(student / "teacher")
    for names in ({"teacher": "builtin", "reader": alone}, {"teacher": student}):
        with pytest.raises(farread.InputError, match="a student's reader may not confirm seeds"):
            farread.label(video, tmp_path / "fourth", **names)


def test_training_and_the_proof_see_frames_at_the_deploy_size(video_pair):
    def scenes():
        last = last_of(video_pair)
        return load_scenes(RunFolder(video_pair).store, (*last.training, *last.proof))

    whole = {
        (s.recording, s.seconds, one.track_id): one.quad + np.array([s.crop.left, s.crop.top])
        for s in scenes()
        for one in s.labels
    }
    farread.train(video_pair, recipe=Recipe(training=BRIEF, rounds=1), deploy_size=320)
    result = farread.train(video_pair, recipe=Recipe(training=Training(steps=1), rounds=1))
    assert {scene.crop.size for scene in scenes()} == {(320, 176)}
    halved = {
        (s.recording, s.seconds, one.track_id): one.quad for s in scenes() for one in s.labels
    }
    assert len(halved) > 20
    assert all(quad == pytest.approx(whole[key] / 2, abs=0.01) for key, quad in halved.items())
    assert json.loads((result.student / "student.json").read_text())["deploy_size"] == 320


def test_a_split_in_time_that_would_test_nothing_is_refused(video_pair):
    with pytest.raises(farread.InputError, match="two clips with text"):
        farread.train(video_pair, recipe=Recipe(sampling=Sampling(split="time")))


def test_the_baseline_learns_from_detections_and_is_tested_on_tracks(video_pair):
    (recipe := video_pair / "r.toml").write_text(
        "rounds = 1\n[sampling]\nlabels = 'detected'\n[training]\nsteps = 1"
    )
    farread.train(video_pair, recipe=recipe)
    last, store = last_of(video_pair), RunFolder(video_pair).store
    taught, tested = (
        {one.source for s in load_scenes(store, sets) for one in s.labels}
        for sets in (last.training, last.proof)
    )
    assert (taught, tested) == ({"detected"}, {"detected", "points"})


def test_the_model_card_gives_teacher_footage_recipe_and_figures_but_nothing_private(
    learnt, streets
):
    card = (learnt.student / "README.md").read_text()
    far_recall = f"{learnt.verdict.stock.student.far_recall:.0%}"
    for fact in ("`builtin` | Apache-2.0", "| frames | 180 |", "learning_rate = 1e-09", far_recall):
        assert fact in card
    public = card + (learnt.student / "student.json").read_text()
    words = {one.text for truths in streets.values() for one in truths[0].labels}
    assert not [
        text
        for text in (*words, "street_", str(learnt.run.parent))
        if len(text) > 4 and text in public
    ]
