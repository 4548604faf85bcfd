"""The formats that are only read. Each is written here as its data set has it."""

import json
from dataclasses import replace

import numpy as np
import pytest
from cases import assert_same, clips, read_all, scratch, transcripts
from hypothesis import given, strategies
from support import box

import farread
from farread.formats.boxes import Box
from farread.formats.icdar import write_icdar
from farread.formats.names import Names
from farread.geometry.quads import rectangle

AS_SAVED = strategies.sampled_from([("utf-8", "\n"), ("utf-8-sig", "\r\n\r\n")])


def save(path, lines, saved=("utf-8", "\n")):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes("".join(line + saved[1] for line in lines).encode(saved[0]))


def numbers(quad):
    return [f"{value:.3f}" for value in quad.flat]


def bounds(quad):
    return dict(
        zip(("x1", "y1", "x2", "y2"), np.r_[quad.min(0), quad.max(0)].tolist(), strict=True)
    )


def changed(clip, **changes):
    return {
        n: [replace(b, **{k: change(b) for k, change in changes.items()}) for b in boxes]
        for n, boxes in clip.items()
    }


def write_scenetext50(folder, name, clip, *saved):
    for index, boxes in clip.items():
        lines = (" ".join([b.object_id, *numbers(b.quad)]) for b in boxes if b.text is not None)
        save(folder / f"{name}_{index:04d}.txt", lines, *saved)


def write_artvideo(folder, name, clip, *saved):
    annotations = [
        {
            "frame_id": index + 1,
            "obj_id": int(b.object_id),
            "point": b.quad.tolist() if index % 2 else b.quad.ravel().tolist(),
            "Transcription": b.text or ("###", "#1")[index % 2],
            "text_type": "Straight",
        }
        for index, boxes in clip.items()
        for b in boxes
    ]
    data = {"frame": [{"frame_id": n + 1} for n in clip], "annotations": annotations}
    save(folder / f"{name}.json", json.dumps(data, indent=1).split("\n"), *saved)


def roadtext_labels(boxes):
    labels = [
        {"box2d": bounds(b.quad), "id": int(b.object_id), "ocr": b.text}
        | {"category": "English" if b.text else "Illegible"}
        for b in boxes
    ]
    return labels or None


def write_roadtext(folder, name, clip):
    frames = {index + 1: {"labels": roadtext_labels(boxes)} for index, boxes in clip.items()}
    save(folder / "roadtext.json", [json.dumps({name: frames, "0": {}})])


@given(clips(transcripts), AS_SAVED)
def test_scenetext50_reads_back_without_transcripts(clip, saved):
    with scratch() as folder:
        write_scenetext50(folder, "01/clip_10", clip, saved)
        assert_same(read_all(folder)["01/clip_10"], changed(clip, text=lambda _: ""))


def test_a_scenetext50_frame_is_known_by_its_place_among_the_pictures(tmp_path):
    write_scenetext50(tmp_path, "clip", {7: [Box("1", box(0, 0), "")]})
    for number in (5, 7):
        save(tmp_path / f"clip/clip_{number:04d}.jpg", [])
    assert list(read_all(tmp_path)["clip"]) == [1]


@given(clips(), AS_SAVED)
def test_artvideo_reads_back(clip, saved):
    with scratch() as folder:
        write_artvideo(folder, "video_1", clip, saved)
        assert_same(read_all(folder)["video_1"], clip)


def test_a_curved_outline_becomes_the_rectangle_around_it(tmp_path):
    arch = np.float32([[0, 4], [20, 0], [40, 4], [40, 10], [20, 6], [0, 10]])
    write_artvideo(tmp_path, "a", {0: [Box("1", arch, "OPEN")]})
    assert_same(read_all(tmp_path)["a"], {0: [Box("1", box(0, 0), "OPEN")]})


@given(clips())
def test_both_layouts_of_roadtext_read_back(clip):
    upright = changed(clip, quad=lambda b: rectangle(*bounds(b.quad).values()))
    listed = [
        {"name": f"0_frames/7-{index + 1:07d}.jpg", "Labels": roadtext_labels(boxes)}
        for index, boxes in clip.items()
    ]
    with scratch() as folder:
        write_roadtext(folder, "701", clip)
        save(folder / "0_videos_results.json", [json.dumps(listed)])
        for name in ("701", "7"):
            assert_same(read_all(folder)[name], upright)


@given(clips(max_frames=1), AS_SAVED)
def test_icdar_2015_reads_back_with_commas_in_transcripts(clip, saved):
    clip = changed(clip, text=lambda b: b.text and f"{b.text},000")
    with scratch() as folder:
        lines = (",".join([*numbers(b.quad), b.text or "###"]) for b in clip[0])
        save(folder / "GT_img_1.TXT", lines, saved)
        assert_same(read_all(folder)["img_1"], clip, ids=False)


def write_dstext(folder, name, clip):
    write_icdar(folder / f"Driving/{name}_GT.xml", clip.items())


@pytest.mark.parametrize(
    ("write", "reads"),
    [(write_scenetext50, None), (write_artvideo, 1), (write_roadtext, 1), (write_dstext, 1)],
)
def test_each_of_the_papers_data_sets_gives_seeds_and_scores(streets, tmp_path, write, reads):
    video, truths = next(iter(streets.items()))
    words = {n: truth.labels[:2] for n, truth in enumerate(truths[:20])}
    clip = {n: [Box(str(w.track_id), w.quad, w.text) for w in words[n]] for n in words}
    write(tmp_path / "truth", video.stem, clip)
    truth = tmp_path / "truth" / ("roadtext.json" * (write is write_roadtext))
    write_icdar(tmp_path / f"found/{video.stem}.xml", clip.items())
    card = farread.evaluate("detection", truth, tmp_path / "found").stock
    assert (card.far, card.precision, card.delay, card.read_far) == (1, 1, 0, reads)

    clip = {
        n: [Box(str(w.track_id), w.quad, w.text) for w in t.labels[-1:]]
        for n, t in enumerate(truths[:8])
    }
    write(tmp_path / "truth", video.stem, dict.fromkeys(words, ()) | clip)
    farread.track(
        video, truth, out := tmp_path / f"{video.stem}.xml", from_last=True, progress=False
    )
    assert farread.evaluate("tracking", truth, out).success > 90


def test_photos_are_scored_by_area_so_that_a_line_finds_its_words(tmp_path):
    words = [box(0, 0), box(45, 0), box(0, 50)]
    save(tmp_path / "truth/gt_a.txt", (",".join([*numbers(quad), "WORD"]) for quad in words))
    found = [(box(0, 0, 85), 0.9), (box(0, 90), 0.5), (box(0, 50), 0.4)]
    write_icdar(tmp_path / "found/a.xml", [(0, [Box("1", q, "", score) for q, score in found])])
    assert farread.evaluate("photos", tmp_path / "truth", tmp_path / "found").recall == 2 / 3


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a_0001.txt", b"1 0 0 4 0 4 2 0", "line 1 is not an ID and eight numbers"),
        ("gt_a.txt", b"\n0;0;4;0;4;2;0;2;A", "line 2 is not eight numbers"),
        ("gt_a.txt", "0,0,4,0,4,2,0,2,A".encode("utf-16"), "saved as UTF-8"),
        ("a.json", b'{"images": []}', "neither ArTVideo's JSON nor RoadText's"),
        ("a.json", b"[" * 100_000, "not well-formed JSON"),
        ("a.json", b'{"frame": [], "annotations": [{"frame_id": 0}]}', "frame_id"),
        ("a.zip", b"PK", "not a whole zip file"),
        ("a.csv", b"", "it has no labels"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_file_is_refused_with_its_name_and_the_cause(tmp_path, name, content, cause):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(farread.InputError, match=f"{name}: .*{cause}"):
        read_all(tmp_path / name)


def test_a_name_finds_its_input_and_never_guesses_between_two():
    names = Names(["01/clip_10", "02/clip_10", "video1", "Video_1_12", "Video_11_2"])
    assert names.find("data/02/CLIP_10") == "02/clip_10"
    assert names.find("json/video_1") == "video1"
    assert names.find("video_11_2") == "Video_11_2"
    assert names.find("03/clip_10") is None
    with pytest.raises(farread.InputError, match="could be 01/clip_10 or 02/clip_10"):
        names.find("clip_10")
