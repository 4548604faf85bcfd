import json
import shutil

import pytest
from support import run_farread, write_street

import farread
from farread.recipe import Labelling, Recipe, Tracking, Training
from farread.run.folder import RunFolder
from farread.run.intake import with_recipe
from farread.run.rounds import Round

BRIEF = Recipe(training=Training(steps=1), rounds=1)


def modified(run, *folders):
    paths = (path for folder in folders for path in (run / "artifacts" / folder).glob("[!.]*"))
    return {path: path.stat().st_mtime_ns for path in paths}


def test_a_student_that_gained_nothing_is_not_passed_off_as_better(learnt, caplog):
    assert learnt.verdict.outcome != "better"
    card = json.loads((learnt.student / "student.json").read_text())
    assert (card["format_version"], card["verdict"]["reason"]) == (1, learnt.verdict.reason)
    farread.load(learnt.student)
    assert learnt.verdict.reason in caplog.text
    assert "NOT" in run_farread("train", learnt.run).stdout


def test_a_labelled_run_trains_and_exports_without_its_videos_wherever_it_is_moved(
    streets, tmp_path
):
    videos = shutil.copytree(next(iter(streets)).parent, tmp_path / "videos")
    assert (
        farread.label(videos, tmp_path / "run", teacher="builtin", progress=False).student is None
    )
    shutil.rmtree(videos)
    moved = (tmp_path / "run").rename(tmp_path / "moved")
    assert (farread.train(moved, recipe=BRIEF, progress=False).student / "reader.onnx").is_file()
    assert [p.name for p in farread.export(moved, tmp_path)] == [
        f"street_{n}.xml" for n in range(4)
    ]
    with pytest.raises(farread.InputError, match=r"street_.\.mp4: this run needs its frames"):
        farread.train(moved, recipe=Recipe(Labelling(clip_seconds=1)), progress=False)


def test_added_footage_joins_the_run_and_only_it_is_labelled(run_copy, tmp_path):
    before, learnt = (
        modified(run_copy, "detections"),
        set(RunFolder(run_copy).read_job().trained_on),
    )
    write_street(tmp_path / "more.mp4", 200, frame_count=30)
    result = farread.learn(tmp_path / "more.mp4", run_copy, progress=False)
    assert len(result.inputs) == 5
    assert len(modified(run_copy, "detections").items() - before.items()) == 1
    assert learnt < set(RunFolder(run_copy).read_job().trained_on)


def test_a_changed_video_or_recipe_never_reuses_a_stale_result(tmp_path):
    write_street(video := tmp_path / "a.mp4", 201, frame_count=30)

    def labelled(**options):
        farread.label(video, tmp_path / "run", teacher="builtin", progress=False, **options)
        (path,) = farread.export(tmp_path / "run", tmp_path / "xml")
        return path.read_text()

    first = labelled()
    write_street(video, 202, frame_count=30)
    assert (
        len({first, labelled(), labelled(recipe=Recipe(Labelling(detections_per_second=3)))}) == 3
    )


def test_footage_that_a_run_or_its_teacher_learnt_from_cannot_be_held_out(
    streets, learnt, run_copy, tmp_path
):
    job = RunFolder(run_copy).read_job()
    spent = next(
        entry.path for entry in job.inputs if entry.recording == job.trained_on[0].recording
    )
    for out, teacher in ((run_copy, None), (tmp_path / "second", learnt.student)):
        with pytest.raises(farread.InputError, match="already trained on"):
            farread.learn(list(streets), out, holdout=spent, teacher=teacher, progress=False)


def test_a_better_student_is_kept_when_a_worse_one_replaces_it(run_copy, caplog):
    card = json.loads((path := run_copy / "student/student.json").read_text())
    card["verdict"]["outcome"] = "better"
    path.write_text(json.dumps(card))
    good = (run_copy / "student/detector.onnx").read_bytes()
    assert farread.train(run_copy, progress=False).verdict.outcome != "better"
    assert (run_copy / "earlier-student/detector.onnx").read_bytes() == good
    assert "earlier-student" in caplog.text


def test_two_commands_cannot_write_one_run(run_copy):
    with RunFolder(run_copy).locked():
        done = run_farread("train", run_copy)
    assert done.returncode == 2
    assert "another farread" in done.stderr


def test_a_run_from_a_newer_format_is_refused(run_copy):
    (run_copy / "run.json").write_text('{"format_version": 2}')
    with pytest.raises(farread.InputError, match="needs a newer farread"):
        farread.train(run_copy)


def test_a_run_never_replaces_a_users_own_files(streets, tmp_path):
    (tmp_path / "report.html").write_text("mine")
    with pytest.raises(farread.InputError, match="a run would replace it"):
        farread.learn(list(streets), tmp_path, teacher="builtin")


def test_changed_carrier_weights_never_reuse_a_stale_result(run_copy, tmp_path):
    (weights := tmp_path / "model.safetensors").write_bytes(b"one")
    recipe = Recipe(tracking=Tracking(carrier_calls=4, carrier_model=str(tmp_path)))
    run = RunFolder(run_copy)

    def key():
        return Round(with_recipe(run.read_job(), recipe), run.store).new_carries[0].key

    first = key()
    assert key() == first
    weights.write_bytes(b"two")
    assert key() != first
