"""Files of labels and recipes, broken at random. Each is read, or refused with its name."""

import json
import re
import zipfile

import msgspec
import numpy as np
import pytest
from cases import read_all, scratch
from hypothesis import given, settings, strategies

from farread.errors import InputError
from farread.formats.predictions import read_predictions
from farread.recipe import Recipe, find_recipe, with_mask

POINTS = '<Point x="1" y="2"/><Point x="41" y="2"/><Point x="41" y="12"/><Point x="1" y="12"/>'
TEXT = '<attribute name="text">EXIT</attribute>'
BOX = {"box2d": {"x1": 1, "y1": 2, "x2": 41, "y2": 12}, "id": 7, "category": "English", "ocr": "A"}
WORD = {"frame_id": 1, "obj_id": 7, "point": [[1, 2], [41, 2], [41, 12]], "Transcription": "A"}
CVAT_VIDEO = (
    "<annotations><meta><task><name>a</name><start_frame>0</start_frame><stop_frame>5</stop_frame>"
    "<original_size><width>64</width><height>48</height></original_size></task></meta>"
    f'<track id="0" label="text"><polygon frame="0" points="1,2;41,2;41,12;1,12">{TEXT}</polygon>'
    '<box frame="3" outside="1" xtl="1" ytl="2" xbr="9" ybr="8" rotation="5"/>'
    "</track></annotations>"
)
SAMPLES = {
    "icdar.xml": f'<Frames><frame ID="1"><object ID="7" Score="1">{POINTS}</object></frame>'
    "</Frames>",
    "video.xml": CVAT_VIDEO,
    "images.xml": '<annotations><image name="a.png" width="64" height="48"><polygon label="text" '
    f'points="1,2;41,2;41,12">{TEXT}</polygon></image></annotations>',
    "artvideo.json": json.dumps({"frame": [], "annotations": [WORD]}),
    "roadtext.json": json.dumps({"a": {"1": {"labels": [BOX]}}}),
    "scalabel.json": json.dumps([{"name": "a-0000001.jpg", "labels": [BOX]}]),
    "gt_a.txt": "1,2,41,2,41,12,1,12,EXIT\n",
    "a_0000.txt": "7 1 2 41 2 41 12 1 12\n",
    "text_results.json": json.dumps([{"image_id": 1, "polys": WORD["point"], "score": 0.5}]),
    "recipe.toml": msgspec.toml.encode(with_mask(Recipe(), ("top=5%",))).decode(),
}
ODD = (
    *("", " ", "\n", "-1", "0", "0.5", "1e9", "999999999", "1e999", "nan", "inf", "9" * 5000, "²"),
    *(
        "null",
        "true",
        "[]",
        "{}",
        "[[]]",
        '""',
        '"x"',
        "\0",
        "&#0;",
        "\\ud800",
        "\\u0000",
        "/",
        ".",
    ),
    *("..", '"\\ud800"', '"1"', "1", "<a/>", "1979-05-27", "'", '"', ";", ","),
)


@strategies.composite
def broken(draw, text):
    """With a few of its words or numbers swapped, dropped or repeated, and at times a byte."""
    pieces = re.findall(r'"[^"]*"(?=[,:}\]\n])|\[[^\[\]]*\]|[\w.]+|.', text, re.DOTALL)
    places = strategies.sampled_from([n for n, one in enumerate(pieces) if one.strip('<>/=" ')])
    for _ in range(draw(strategies.integers(1, 3))):
        pieces[draw(places)] = draw(strategies.sampled_from(ODD) | strategies.sampled_from(pieces))
    return draw(with_a_bad_byte("".join(pieces).encode()))


@strategies.composite
def with_a_bad_byte(draw, content):
    place = draw(strategies.integers(0, 4 * len(content)))
    stop = draw(strategies.sampled_from([None, None, place]))
    if place >= len(content):
        return content
    return (content[:place] + draw(strategies.binary(max_size=2)) + content[place + 1 :])[:stop]


def read(path):
    if path.suffix == ".toml":
        recipe = find_recipe(path)
        assert find_recipe(recipe) == recipe
        return []
    if path.name == "text_results.json":
        listing = {"images": [{"id": 1, "file_name": "a/1.jpg"}]}
        path.with_name("annotations.json").write_text(json.dumps(listing))
        return dict(read_predictions(path, {"a": ()})).values()
    return read_all(path).values()


def assert_read_or_refused(path):
    try:
        videos = read(path)
    except InputError as error:
        videos, message = (), str(error)
        assert str(path.parent) in message
    for index, boxes in (pair for video in videos for pair in video.items()):
        assert index >= 0
        assert all(box.quad.shape == (4, 2) and np.isfinite(box.quad).all() for box in boxes)
        "".join(getattr(box, "object_id", "") + (box.text or "") for box in boxes).encode()


@pytest.mark.parametrize("name", SAMPLES)
def test_each_sample_is_good_before_it_is_broken(tmp_path, name):
    (tmp_path / name).write_text(SAMPLES[name])
    assert all(any(video.values()) for video in read(tmp_path / name))


@pytest.mark.parametrize("name", SAMPLES)
@settings(max_examples=2 * settings().max_examples)
@given(data=strategies.data())
def test_a_broken_file_is_read_or_refused_by_name(name, data):
    with scratch() as folder:
        (folder / name).write_bytes(data.draw(broken(SAMPLES[name])))
        assert_read_or_refused(folder / name)


@given(strategies.data())
def test_a_broken_zip_file_is_read_or_refused_by_name(data):
    with scratch() as folder:
        with zipfile.ZipFile(path := folder / "task.zip", "w") as archive:
            archive.writestr(zipfile.ZipInfo("annotations.xml"), CVAT_VIDEO, zipfile.ZIP_DEFLATED)
        content = bytearray(path.read_bytes())
        content[data.draw(strategies.integers(0, len(content) - 1))] = data.draw(
            strategies.integers(0, 255)
        )
        path.write_bytes(content)
        assert_read_or_refused(path)
