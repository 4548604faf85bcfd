import json

import pytest
from support import box, read_xml, run_farread, write_street

import farread
from farread.evaluation.tracking import true_seeds
from farread.formats.boxes import Box
from farread.formats.icdar import read_icdar, write_icdar
from farread.labels import FrameLabels
from farread.recipe import Labelling, Recipe, Tracking
from farread.rendering.street import FRAMES_PER_SECOND, Street
from farread.run.folder import RunFolder
from farread.run.rounds import Round
from farread.tracking.carriers import published
from farread.video.encode import write_video


def write_truth(path, truths):
    def boxes(truth):
        return [Box(f"w{one.track_id}", one.quad, one.text, 1) for one in truth.labels]

    write_icdar(path, ((index, boxes(truth)) for index, truth in enumerate(truths)))


def write_seeds(path, seeds):
    write_icdar(
        path, ((s.frame_index, [Box(word, s.quad, "word", 1)]) for word, s in seeds.items())
    )


def test_one_box_in_gives_the_whole_track_out_and_evaluate_scores_it(streets, tmp_path):
    video, truths = next(iter(streets.items()))
    write_truth(tmp_path / "truth/a_GT.xml", truths)
    write_seeds(tmp_path / "seeds.xml", true_seeds(read_icdar(tmp_path / "truth/a_GT.xml")))
    done = run_farread("track", video, "--seeds", "seeds.xml", "--out", "found/a.xml", cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    figures = json.loads(run_farread("evaluate", "tracking", "truth", "found", cwd=tmp_path).stdout)
    assert figures["tracks"] >= 7
    assert figures["success"] > 85


@pytest.mark.parametrize(
    ("truth", "cause"),
    [("truth/b_GT.xml", "no track has the ID"), ("truth", "no labels of a video called a")],
)
def test_tracks_that_do_not_go_with_the_truth_get_no_score(streets, tmp_path, truth, cause):
    write_truth(tmp_path / "truth/b_GT.xml", next(iter(streets.values())))
    write_icdar(tmp_path / "a.xml", [(0, [Box("987654", box(5, 5), "", 1)])])
    with pytest.raises(farread.InputError, match=cause):
        farread.evaluate("tracking", tmp_path / truth, tmp_path / "a.xml")


def test_the_carrier_tracker_runs_on_whole_frames_backward_only(tmp_path):
    truths = write_street(tmp_path / "a.mp4", 5, frame_count=12)
    word = max(truths[2].labels, key=lambda label: label.quad[2, 1] - label.quad[0, 1])
    write_icdar(tmp_path / "in.xml", [(2, [Box("9", word.quad, "", 1)])])
    farread.track(tmp_path / "a.mp4", tmp_path / "in.xml", tmp_path / "out.xml", tracker="carrier")
    found = {
        number: objects for number, objects in read_xml(tmp_path / "out.xml").items() if objects
    }
    assert list(found) == [1, 2, 3]
    (true_first,) = (one.quad for one in truths[0].labels if one.track_id == word.track_id)
    assert found[1][0][2].mean(0) == pytest.approx(true_first.mean(0), abs=6)


def test_the_papers_method_labels_by_detections_then_points_then_carriers(tmp_path, monkeypatch):
    monkeypatch.setattr(published, "INPUT_PX", 512)
    monkeypatch.setattr("farread.tracking.points.follower.MIN_HEIGHT_PX", 22)  # so points give up
    images = [image for image, _ in Street(100, frame_count=45).frames()]
    write_video(tmp_path / "a.mp4", images[25:34], FRAMES_PER_SECOND)
    recipe = Recipe(Labelling(), Tracking(method="paper"))
    farread.label(tmp_path / "a.mp4", tmp_path / "run", teacher="builtin", recipe=recipe)
    run = RunFolder(tmp_path / "run")
    job = run.read_job()
    (fuse,) = Round(job, run.store).fuses.values()
    frames = run.store.load(fuse.key, list[FrameLabels])
    assert {one.source for frame in frames for one in frame.labels} == {
        "detected",
        "points",
        "carrier",
    }


@pytest.mark.parametrize(
    ("frame_index", "quad", "text", "cause"),
    [
        (99, box(5, 5), "", "a seed is in frame 100, but the video has 45"),
        (3, box(900, 5), "", "object 1 in frame 4 lies outside the 640×352 picture"),
        (3, box(5, 5, 40, 0), "", "not a convex quad"),
        (3, box(5, 5), None, "no objects to track"),
    ],
)
def test_a_seed_that_cannot_be_tracked_is_named(streets, tmp_path, frame_index, quad, text, cause):
    write_icdar(tmp_path / "in.xml", [(frame_index, [Box("1", quad, text, 1)])])
    with pytest.raises(farread.InputError, match=cause):
        farread.track(next(iter(streets)), tmp_path / "in.xml", tmp_path / "out.xml")


def test_the_seeds_file_is_never_overwritten(streets, tmp_path):
    with pytest.raises(farread.InputError, match="not one of the inputs"):
        farread.track(next(iter(streets)), tmp_path / "in.xml", tmp_path / "in.xml")
