import tempfile
from pathlib import Path

import pytest
from hypothesis import given, strategies
from support import box, read_xml, text_boxes

from farread.formats.icdar import IGNORE, Box, write_icdar

transcripts = strategies.text(
    strategies.characters(categories=["L", "N", "P", "S", "Zs"]), max_size=12
)
plain_boxes = strategies.builds(
    Box,
    strategies.integers(1, 10**6),
    text_boxes,
    strategies.none() | transcripts.filter(lambda text: not text.startswith("##")),
    strategies.floats(0, 1),
)


def written(frames):
    with tempfile.TemporaryDirectory() as folder:
        write_icdar(Path(folder, "a.xml"), enumerate(frames))
        return read_xml(Path(folder, "a.xml"))


@given(strategies.lists(strategies.lists(plain_boxes, max_size=3), max_size=3))
def test_boxes_read_back_with_frames_counted_from_one(frames):
    read = written(frames)
    assert list(read) == list(range(1, len(frames) + 1))
    for boxes, objects in zip(frames, read.values(), strict=True):
        for ours, (object_id, text, quad) in zip(boxes, objects, strict=True):
            assert (object_id, text) == (ours.object_id, IGNORE if ours.text is None else ours.text)
            assert quad == pytest.approx(ours.quad, abs=0.051)


@given(strategies.text(strategies.characters()) | strategies.just(IGNORE))
def test_any_transcript_gives_valid_xml_and_never_an_ignore_region(text):
    ((_, read, _),) = written([[Box(1, box(0, 0), text, 1)]])[1]
    assert not read.startswith("##")


def test_a_failed_write_leaves_the_old_file(tmp_path):
    def frames():
        yield 0, []
        raise KeyboardInterrupt

    (tmp_path / "a.xml").write_text("old")
    with pytest.raises(KeyboardInterrupt):
        write_icdar(tmp_path / "a.xml", frames())
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"a.xml": "old"}
