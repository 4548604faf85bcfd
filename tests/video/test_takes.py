"""A dashcam's consecutive files."""

import numpy as np
import pytest
from footage import encode
from support import open_frames, read_xml

import farread
from farread.formats.icdar import IGNORE
from farread.geometry.quads import ious, stack
from farread.rendering.street import Street
from farread.run.folder import RunFolder
from farread.run.rounds import Round
from farread.video.links import find_link, likely_pairs
from farread.video.sources import Source

IMAGES, TRUTHS = zip(*Street(11, frame_count=60).frames(), strict=True)


def test_files_are_paired_by_folder_and_camera():
    front = [f"card/2026_0101_12{minute}00_0{minute}F.MP4" for minute in (58, 59)]
    rear = [name.replace("F.", "R.") for name in front]
    parts = ["x/part9.ts", "x/part10.ts", "x/part11.ts"]
    pairs = likely_pairs(sorted([*front, *rear, *parts, "y/part12.ts"]))
    assert list(pairs) == [tuple(front), tuple(rear), tuple(parts[:2]), tuple(parts[1:])]


@pytest.mark.parametrize(
    ("second", "overlap"),
    [
        (IMAGES[30:45], 0),
        (IMAGES[29:45], 1),
        (IMAGES[15:45], 15),
        (IMAGES[32:45], 0),
        (IMAGES[50:], None),
        ([image for image, _ in Street(12, frame_count=15).frames()], None),
    ],
    ids=["next frame", "one repeated", "a second repeated", "two dropped", "later", "elsewhere"],
)
def test_the_pictures_tell_whether_a_file_goes_on_from_another(tmp_path, second, overlap):
    paths = encode(tmp_path / "1.mp4", IMAGES[:30]), encode(tmp_path / "2.mp4", second)
    assert find_link(*((Source(p), open_frames(p).index) for p in paths)).overlap == overlap


@pytest.mark.parametrize("overlap", [0, 5])
def test_tracks_cross_the_join_and_each_file_keeps_its_own_frame_numbers(tmp_path, overlap):
    """The first file ends before any word has come near enough to be read."""
    starts = {"REC_0001F": 0, "REC_0002F": 8 - overlap, "REC_0003F": 35 - overlap}
    for (name, start), stop in zip(starts.items(), (8, 35, 60), strict=True):
        encode(tmp_path / f"DCIM/Movie/{name}.MP4", IMAGES[start:stop])
    farread.label(tmp_path / "DCIM", run := tmp_path / "run", teacher="builtin", progress=False)
    ids, right = {}, []
    for path in farread.export(run, tmp_path / "xml"):
        for number, objects in read_xml(path).items():
            truth = TRUTHS[starts[path.stem] + number - 1]
            known = stack([*(word.quad for word in truth.labels), *truth.ignored])
            for object_id, _, quad in (one for one in objects if one[1] != IGNORE):
                fits = ious(quad[None], known)[0]
                right.append(fits.max() > 0.3)
                if fits.argmax() < len(truth.labels) and right[-1]:
                    word = truth.labels[fits.argmax()].track_id
                    ids.setdefault(word, {}).setdefault(path.stem, set()).add(object_id)
    assert np.mean(right) > 0.95
    for files in (list(starts)[:2], list(starts)[1:]):
        shared = [
            word[files[0]] & word[files[1]] for word in ids.values() if word.keys() >= {*files}
        ]
        assert len(shared) >= 3
        assert all(shared)

    split = Round(RunFolder(run).read_job(), RunFolder(run).store).split
    assert all(part.excused_track_ids for part in (*split.tuning, *split.proof))
