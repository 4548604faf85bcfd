"""People's work in CVAT comes back into a run."""

import re
import shutil
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

import cv2
import pytest
from support import box, open_frames, read_xml, run_farread

import farread
from farread.formats.boxes import Box
from farread.formats.icdar import IGNORE, write_icdar
from farread.run.folder import RunFolder
from farread.run.rounds import Round
from farread.run.scenes import load_scenes
from farread.video.masks import GREY


def first_round(run):
    return Round(RunFolder(run).read_job(), RunFolder(run).store)


def taught(run, clips=slice(None)):
    scenes = load_scenes(RunFolder(run).store, first_round(run).training[clips])
    return {label.text for scene in scenes for label in scene.labels}


def videos_of(run, parts):
    job = RunFolder(run).read_job()
    used = {part.stretch.recording for part in parts}
    return [
        name for name, entry in zip(job.names, job.inputs, strict=True) if entry.recording in used
    ]


@pytest.mark.parametrize("has_videos", [True, False])
def test_labels_corrected_in_cvat_are_what_training_uses(run_copy, tmp_path, has_videos, caplog):
    name = videos_of(run_copy, first_round(run_copy).split.training[:1])[0]
    farread.export(run_copy, tmp_path / "cvat", format="cvat")
    root = ElementTree.parse(tmp_path / f"cvat/{name}.xml").getroot()
    renamed, deleted = sorted(root.findall("track[@label='text']"), key=len)[-2:]
    old_texts = {track.findtext(".//attribute") for track in (renamed, deleted)}
    for attribute in renamed.iter("attribute"):
        attribute.text = "MENDED"
    root.remove(deleted)
    ElementTree.ElementTree(root).write(tmp_path / "annotations.xml")
    assert old_texts <= taught(run_copy)
    if not has_videos:
        (job := run_copy / "run.json").write_text(job.read_text().replace(".mp4", ".gone"))

    done = farread.correct(run_copy, tmp_path / "annotations.xml")
    assert (done.videos, done.frames) == ((name,), 45)
    before = set((run_copy / "artifacts/students").iterdir())
    farread.train(run_copy, progress=False)
    assert set((run_copy / "artifacts/students").iterdir()) > before
    assert taught(run_copy, slice(1)) & {"MENDED", *old_texts} == {"MENDED"}
    assert ("only in the crops at hand" in caplog.text) != has_videos
    farread.export(run_copy, tmp_path / "xml")
    assert "MENDED" in (tmp_path / f"xml/{name}.xml").read_text()
    farread.correct(run_copy, undo=True)
    assert old_texts <= taught(run_copy, slice(1))


def test_a_track_that_the_report_doubts_can_be_dropped_by_its_code(run_copy, tmp_path):
    doubtful = (run_copy / "report.html").read_text().split('id="doubtful"')[1]
    tracks = re.findall(r"<b><bdi>(.*?)</bdi>.*?--drop ([\w:]+)", doubtful, re.DOTALL)[:2]
    texts = {text for text, _ in tracks}
    assert texts <= taught(run_copy)
    for _, code in tracks:
        done = run_farread("correct", run_copy, "--drop", code)
    assert "Dropped:   2 tracks" in done.stdout
    assert not texts & taught(run_copy)
    with pytest.raises(farread.InputError, match="no track is there"):
        farread.correct(run_copy, drop=f"{code[:8]}:1:0:0")
    frames = (
        frame for path in farread.export(run_copy, tmp_path) for frame in read_xml(path).values()
    )
    assert not texts & {text for objects in frames for _, text, _ in objects}


def test_people_label_a_sample_and_both_models_are_scored_against_it(streets, run_copy, tmp_path):
    split = first_round(run_copy).split
    (name,) = videos_of(run_copy, split.proof)
    video, truths = next(pair for pair in streets.items() if pair[0].stem == name)
    few = farread.sample(run_copy, tmp_path / "sample", count=3)
    pictures = farread.sample(run_copy, tmp_path / "sample", count=6)
    assert set(few) < set(pictures) == set(tmp_path.glob("sample/images/*"))
    assert first_round(run_copy).split == split

    root, spot, found = Element("annotations"), farread.load("builtin"), []
    for number, path in enumerate(pictures):
        index = int(path.stem.split("-")[1]) - 1
        assert (cv2.imread(path) == open_frames(video).at(index)).all()
        image = SubElement(root, "image", id=str(number), name=path.name, width="640", height="352")
        words = [(w.quad, "text", w.text) for w in truths[index].labels]
        for quad, label, text in words + [(quad, "ignore", "") for quad in truths[index].ignored]:
            points = ";".join(f"{x},{y}" for x, y in quad)
            shape = SubElement(image, "polygon", label=label, points=points)
            SubElement(shape, "attribute", name="text").text = text
        found.append([Box("1", one.quad, one.text, one.score) for one in spot(cv2.imread(path))])
        write_icdar(tmp_path / f"found/{path.stem}.xml", [(0, found[-1])])
    ElementTree.ElementTree(root).write(tmp_path / "people.xml")
    assert farread.correct(run_copy, tmp_path / "people.xml").sample_frames == 6

    students = set((run_copy / "artifacts/students").iterdir())
    result = farread.train(shutil.move(run_copy, tmp_path / "moved"), progress=False)
    assert {path.name for path in result.run.glob("artifacts/students/*")} == {
        p.name for p in students
    }
    teacher = result.verdict.by_people.teacher
    alone = farread.evaluate("detection", tmp_path / "people.xml", tmp_path / "found").stock
    assert (teacher.far_recall, teacher.near_recall) == (alone.far, alone.near)
    assert "Against people" in result.report.read_text()


def test_a_mask_that_comes_later_covers_corrections_and_the_sample_too(streets, tmp_path):
    videos, run = list(streets)[:2], tmp_path / "run"
    options = {"teacher": "builtin", "holdout": videos[1], "progress": False}
    farread.label(videos[0], run, **options)
    farread.correct(run, farread.export(run, tmp_path / "before", format="cvat")[0])
    farread.sample(run, tmp_path / "sample", count=2)
    farread.label(videos[0], run, mask="right=50%", **options)
    frames = read_xml(farread.export(run, tmp_path / "after")[0]).values()
    ends = [quad[:, 0].max() for objects in frames for _, text, quad in objects if text != IGNORE]
    assert len(ends) > 20
    assert max(ends) < 321
    for path in farread.sample(run, tmp_path / "sample", count=2):
        assert (cv2.imread(path)[:, 320:] == GREY).all()


@pytest.mark.parametrize(
    ("name", "index", "quad", "cause"),
    [
        ("elsewhere", 0, box(5, 5), "elsewhere is none of the run's videos"),
        ("street_0", 45, box(5, 5), "more frames than the video's 45"),
        ("street_0", 0, box(5, 5, 9e6), "far outside the picture"),
    ],
)
def test_labels_that_do_not_fit_change_nothing(run_copy, tmp_path, name, index, quad, cause):
    before = (run_copy / "run.json").read_text()
    write_icdar(tmp_path / f"{name}.xml", [(index, [Box("1", quad, "EXIT")])])
    with pytest.raises(farread.InputError, match=cause):
        farread.correct(run_copy, tmp_path / f"{name}.xml")
    assert (run_copy / "run.json").read_text() == before
