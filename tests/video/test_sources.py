from pathlib import Path

import pytest

from farread.video.sources import find_sources, output_names


def touch(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(name)


def test_a_folder_gives_its_videos_once_each_and_not_their_thumbnails(tmp_path):
    touch(tmp_path, "b.MP4", "b.jpg", "._b.MP4", "notes.txt", "day/a.ts", ".trash/c.mp4")
    touch(tmp_path, "b.overlay.mp4", "$RECYCLE.BIN/d.mp4")
    found = find_sources([tmp_path, tmp_path / "b.MP4"])
    assert [source.path for source in found] == [tmp_path / "b.MP4", tmp_path / "day/a.ts"]


def test_a_folder_of_frames_is_one_recording_in_counting_order(tmp_path):
    touch(tmp_path, "10.jpg", "2.jpg", "._1.jpg", ".DS_Store")
    (source,) = find_sources([tmp_path])
    assert [path.name for path in source.pictures] == ["2.jpg", "10.jpg"]


def test_a_recording_is_known_by_its_content_not_its_name(tmp_path):
    for name, content in (("a.mp4", "one"), ("b.mp4", "one"), ("c.mp4", "two")):
        (tmp_path / name).write_text(content)
    a, b, c = (source.digest() for source in find_sources([tmp_path]))
    assert a == b != c


@pytest.mark.parametrize(
    ("paths", "names"),
    [
        (["/x/a.mp4", "/y/b.1.mp4"], ["a", "b.1"]),
        (["/card/front/a.mp4", "/card/rear/A.mp4", "/card/b.mp4"], ["front/a", "rear/A", "b"]),
        (["/x/a.mp4", "/x/a.mov"], ["a.mp4", "a.mov"]),
        (["/x/a.mp4", "/x/a.mov", "/x/a.mp4.mkv"], ["a.mp4", "a.mov", "a.mp4.mkv"]),
    ],
)
def test_outputs_are_named_by_stem_and_never_collide(paths, names):
    assert output_names([(Path(path), False) for path in paths]) == names
