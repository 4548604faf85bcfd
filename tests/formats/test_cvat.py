import zipfile

import pytest
from cases import assert_same, clips, read_all, scratch
from hypothesis import given
from support import box

from farread.errors import InputError
from farread.formats.boxes import Box
from farread.formats.cvat.reading import read_cvat
from farread.formats.cvat.writing import write_cvat


@given(clips())
def test_what_is_written_reads_back_with_each_word_on_one_track(boxes):
    with scratch() as folder:
        write_cvat(folder / "a.xml", boxes.items(), "a test", "a", (640, 360), len(boxes))
        (read,) = read_cvat(folder / "a.xml")
    assert (read.name, read.size, sorted(read.boxes)) == ("a", (640, 360), list(boxes))
    assert_same(read.boxes, boxes, ids=False)
    ours, theirs = (
        {box.object_id for frame in side.values() for box in frame if box.text}
        for side in (boxes, read.boxes)
    )
    assert len(ours) == len(theirs)


def test_an_ignore_region_that_lasts_is_one_track(tmp_path):
    frames = [(n, [Box(str(n), box(2 * n, 0), None)]) for n in range(9)]
    write_cvat(tmp_path / "a.xml", frames, "a test", "a", (640, 360), 20)
    assert (tmp_path / "a.xml").read_text().count("<track") == 1


VIDEO = """<?xml version="1.0" encoding="utf-8"?>
<annotations>
  <version>1.1</version>
  <meta>
    <task><name>Tuesday</name><start_frame>0</start_frame><stop_frame>9</stop_frame>
      <original_size><width>640</width><height>360</height></original_size>
      <source>drive.MP4</source></task>
  </meta>
  <track id="0" label="sign" source="manual">
    <box frame="2" keyframe="1" outside="0" occluded="0" xtl="0" ytl="0" xbr="40" ybr="10">
      <attribute name="text">Café</attribute></box>
    <box frame="4" keyframe="1" outside="0" occluded="1" xtl="8" ytl="0" xbr="48" ybr="10"/>
    <box frame="5" keyframe="1" outside="1" occluded="0" xtl="8" ytl="0" xbr="48" ybr="10"/>
  </track>
  <track id="1" label="ignore">
    <box frame="9" keyframe="1" outside="0" rotation="90" xtl="0" ytl="20" xbr="40" ybr="30"/>
  </track>
</annotations>"""
IN_VIDEO = {
    2: [Box("0", box(0, 0), "Café")],
    3: [Box("0", box(4, 0), "Café")],
    4: [Box("0", box(8, 0), None)],
    9: [Box("1", box(15, 5, 10, 40)[[1, 2, 3, 0]], None)],
}


@pytest.mark.parametrize(
    "content",
    [
        VIDEO.encode(),
        VIDEO.replace("\n", "\r\n\r\n").encode("utf-8-sig"),
        VIDEO.replace("track", "Track").replace("xtl", "XTL").replace("ignore", "Ignore").encode(),
    ],
    ids=["clean", "windows", "other case"],
)
def test_keyframes_are_filled_in_and_turned_boxes_turned(tmp_path, content):
    (tmp_path / "a.xml").write_bytes(content)
    with zipfile.ZipFile(tmp_path / "task.ZIP", "w") as archive:
        archive.writestr("annotations.xml", content)
    for name in ("a.xml", "task.ZIP"):
        assert_same(read_all(tmp_path / name)["drive"], IN_VIDEO)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('frame="2"', 'frame="-1"', "counts frames from 0"),
        ('xbr="40"', 'xbr="wide"', "track 0 in frame 2 needs a number for 'xbr'"),
        ('<box frame="9"', '<ellipse frame="9"', "only boxes and polygons"),
        ('frame="5"', 'frame="900000000"', "too far apart"),
        ("<stop_frame>9", "<stop_frame>900000000", "from 0 to 2,000,000 frames"),
        ("task>", "project>", "export each task on its own"),
    ],
)
def test_a_bad_file_is_refused_with_its_name_and_the_cause(tmp_path, old, new, cause):
    (tmp_path / "a.xml").write_text(VIDEO.replace(old, new), "utf-8")
    with pytest.raises(InputError, match=rf"a\.xml: .*{cause}"):
        read_all(tmp_path / "a.xml")
