import tempfile
from pathlib import Path

import pytest
from hypothesis import given, strategies
from support import box, read_xml, text_boxes

from farread.errors import InputError
from farread.formats.boxes import Box
from farread.formats.icdar import IGNORE, read_icdar, write_icdar

transcripts = strategies.text(
    strategies.characters(categories=["L", "N", "P", "S", "Zs"]), max_size=12
)
plain_boxes = strategies.builds(
    Box,
    strategies.integers(1, 10**6).map(str),
    text_boxes,
    strategies.none() | transcripts.filter(lambda text: not text.strip().startswith("##")),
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
            assert (str(object_id), text) == (
                ours.object_id,
                IGNORE if ours.text is None else ours.text,
            )
            assert quad == pytest.approx(ours.quad, abs=0.051)


@given(strategies.text(strategies.characters()) | strategies.just(IGNORE))
def test_any_transcript_gives_valid_xml_and_never_an_ignore_region(text):
    ((_, read, _),) = written([[Box("1", box(0, 0), text, 1)]])[1]
    assert not read.startswith("##")


def test_a_failed_write_leaves_the_old_file(tmp_path):
    def frames():
        yield 0, []
        raise KeyboardInterrupt

    (tmp_path / "a.xml").write_text("old")
    with pytest.raises(KeyboardInterrupt):
        write_icdar(tmp_path / "a.xml", frames())
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"a.xml": "old"}


@given(strategies.lists(plain_boxes, max_size=3))
def test_what_is_written_reads_back_the_same(boxes):
    with tempfile.TemporaryDirectory() as folder:
        write_icdar(Path(folder, "a.xml"), [(4, boxes)])
        (read,) = (
            boxes for index, boxes in read_icdar(Path(folder, "a.xml")).items() if index == 4
        )
    for ours, theirs in zip(boxes, read, strict=True):
        assert (theirs.object_id, theirs.text is None) == (ours.object_id, ours.text is None)
        assert theirs.quad == pytest.approx(ours.quad, abs=0.051)


CORNERS = [
    '<Point x="1" y="2"/>',
    '<Point x="41" y="2"/>',
    '<Point x="41" y="12"/>',
    '<Point x="1" y="12"/>',
]
OBJECT = f'<object ID="a7" Transcription="Café">{"".join(CORNERS)}</object>'
PLAIN = f'<Frames>\n<frame ID="3">{OBJECT}</frame></Frames>'


@pytest.mark.parametrize(
    "content",
    [
        PLAIN.encode("utf-8-sig"),
        PLAIN.replace("\n", "\r\n\r\n").encode("utf-16"),
        ('<?xml version="1.0" encoding="ISO-8859-1"?>' + PLAIN).encode("latin-1"),
        PLAIN.replace("Frames", "frames").replace("ID=", "id=").replace("Point", "point").encode(),
        PLAIN.replace("".join(CORNERS), "".join(CORNERS[::-1])).encode(),
        PLAIN.replace("".join(CORNERS), "".join(CORNERS[n] for n in (0, 1, 3, 2))).encode(),
    ],
    ids=["byte-order mark", "utf-16", "latin-1", "lower case", "anticlockwise", "row by row"],
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(tmp_path, content):
    (tmp_path / "a.xml").write_bytes(content)
    (read,) = read_icdar(tmp_path / "a.xml")[2]
    assert (read.object_id, read.text, read.quad.tolist()) == ("a7", "Café", box(1, 2).tolist())


ENTITY_BOMB = '<!DOCTYPE a [<!ENTITY e0 "boom">{}]><Frames>&e9;</Frames>'.format(
    "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))
)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (PLAIN.replace('ID="3"', 'ID="0"'), "counts frames from 1"),
        (
            PLAIN.replace('x="41"', 'x="41,5"'),
            "object a7 in frame 3 needs a number for 'x', not '41,5'",
        ),
        (PLAIN.replace('x="41"', 'x="nan"'), "needs a number"),
        (PLAIN.replace(CORNERS[0], ""), "has 3 points, not 4"),
        (PLAIN[:-4], "not well-formed"),
        ("<annotations/>", "not <annotations>"),
        (ENTITY_BOMB, "may declare entities"),
    ],
)
def test_a_bad_file_is_refused_with_its_name_and_the_cause(tmp_path, content, cause):
    (tmp_path / "a.xml").write_text(content, "utf-8")
    with pytest.raises(InputError, match=rf"a\.xml: .*{cause}"):
        read_icdar(tmp_path / "a.xml")
