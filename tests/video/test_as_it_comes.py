"""One drive, saved in every way that people bring it, and labelled in one run."""

from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction
from functools import partial

import av
import cv2
import numpy as np
import pytest
from av.video.reformatter import ColorPrimaries, ColorTrc, VideoReformatter
from footage import cover, encode, sound
from PIL import Image
from support import open_frames, read_xml

import farread
from farread.formats.icdar import IGNORE
from farread.geometry.quads import ious, stack
from farread.rendering.street import Street

COUNT = 21
IMAGES, TRUTHS = zip(*list(Street(100, frame_count=45).frames())[:COUNT], strict=True)
STAMPS = np.cumsum([0, *[67] * 10, *[33, 120] * 5]).tolist()


def turned(path, mirrored=False):
    stored = (np.rot90(image[:, ::-1] if mirrored else image, -1) for image in IMAGES)
    encode(path, stored, prepare=lambda stream: stream.set_display_rotation(90, hflip=mirrored))


def narrow(path):
    def widen(stream):
        stream.cctx.sample_aspect_ratio = Fraction(4, 3)

    stored = (cv2.resize(image, (480, 352), interpolation=cv2.INTER_AREA) for image in IMAGES)
    encode(path, stored, prepare=widen)


def interlaced(path):
    """The top field comes second, and shows the drive a frame farther on."""
    woven = [image.copy() for image in IMAGES]
    for image, later in zip(woven, IMAGES[1:], strict=False):
        image[::2] = later[::2]
    encode(path, woven, **{"x264-params": "bff=1"})


def hdr(path, curve):
    def tag(target, curve=curve, primaries=ColorPrimaries.BT2020):
        target.color_trc, target.color_primaries = curve, primaries
        return target

    def prepare(stream):
        tag(stream.cctx).colorspace = 9

    convert = partial(VideoReformatter().reformat, format="yuv420p10le", dst_colorspace="bt2020")
    plain = (tag(av.VideoFrame.from_ndarray(image, "bgr24"), 1, 1) for image in IMAGES)
    frames = (convert(f, dst_color_trc=curve, dst_color_primaries=9) for f in plain)
    encode(path, frames, "libx265", pix_fmt="yuv420p10le", prepare=prepare)


def growing(path):
    """Two transport streams, end to end. The second has larger frames of another street."""
    other = [image for image, _ in Street(7, frame_count=3, size=(800, 448)).frames()]
    parts = [encode(path, images).read_bytes() for images in (IMAGES, other)]
    path.write_bytes(b"".join(parts))


def frame_folder(path):
    path.mkdir(parents=True)
    exif = Image.Exif()
    exif[0x0112] = 6  # shown a quarter turn clockwise
    for number, image in enumerate(IMAGES, 1):
        stored = Image.fromarray(np.rot90(image[..., ::-1]))
        stored.save(path / f"{number}.JPG", quality=95, exif=exif)
    for stray in (".DS_Store", "._1.jpg", "Thumbs.db"):
        (path / stray).write_bytes(b"\0\5\x16\7")


def av1(path):
    """Run as root, SVT-AV1 gives its caller's thread real-time priority, which children inherit."""
    with ThreadPoolExecutor(1) as pool:
        pool.submit(encode, path, IMAGES, "libsvtav1").result()


def plain(codec="libx264", **options):
    return lambda path: encode(path, IMAGES, codec, **options)


CASES = {
    "clean.mp4": plain(),
    "turned.MOV": turned,
    "mirrored.mp4": partial(turned, mirrored=True),
    "wide pixels.mp4": narrow,
    "variable rate.mkv": plain(stamps=STAMPS),
    "interlaced.ts": interlaced,
    "hlg.mov": partial(hdr, curve=ColorTrc.ARIB_STD_B67),
    "pq.mkv": partial(hdr, curve=ColorTrc.SMPTE2084),
    "grey.mp4": plain(pix_fmt="gray", color_range="pc"),
    "odd.webm": lambda path: encode(path, (image[:-1, :-1] for image in IMAGES), "libvpx-vp9"),
    "growing.TS": growing,
    "sound first.mp4": plain(first=sound),
    "cover first.mp4": plain(first=cover),
    "unmarked cover.mkv": plain(first=partial(cover, marked=False)),
    "été 12:30:05.mp4": av1,
    "front/same.AVI": plain("mjpeg"),
    "rear/same.avi": plain(),
    "frames": frame_folder,
}


@pytest.fixture(scope="module")
def card(tmp_path_factory):
    folder = tmp_path_factory.mktemp("card") / "DCIM"
    for name, write in CASES.items():
        write(folder / name)
    return folder


@pytest.fixture(scope="module")
def labels(card, tmp_path_factory):
    """For each case, and each frame number, its quads."""
    out = tmp_path_factory.mktemp("out")
    result = farread.label([card.parent, card / "frames"], out, teacher="builtin", progress=False)
    assert not result.skipped
    assert not any(one.damage for one in result.inputs)
    farread.export(out, out / "xml")
    files = {name: read_xml(out / "xml" / f"{name.partition('.')[0]}.xml") for name in CASES}
    return {
        name: {n: stack(o[2] for o in objects if o[1] != IGNORE) for n, objects in frames.items()}
        for name, frames in files.items()
    }


@pytest.mark.parametrize("name", list(CASES)[1:])
def test_it_gives_the_labels_of_the_clean_copy(labels, name):
    clean, ours = labels["clean.mp4"], labels[name]
    assert list(ours)[:COUNT] == list(clean) == list(range(1, COUNT + 1))
    found = []
    for number, truth in enumerate(TRUTHS, 1):
        found += list((ious(clean[number], ours[number]) > 0.5).any(1))
        # What is on the edge of being read comes and goes with the codec, be it a word or clutter.
        known = stack([*clean[number], *(word.quad for word in truth.labels), *truth.ignored])
        assert (ious(ours[number], known).max(1) < 0.5).sum() <= 1
    assert len(found) > 50
    assert np.mean(found) > 0.95


@pytest.mark.parametrize("name", [name for name in CASES if name not in ("hlg.mov", "pq.mkv")])
def test_each_frame_number_shows_its_own_picture(card, name):
    def grey(image):
        return cv2.cvtColor(image[:351, :639], cv2.COLOR_BGR2GRAY)

    for index, image in open_frames(card / name).read(range(0, COUNT, 5)[::-1]):
        errors = [cv2.absdiff(grey(image), grey(clean)).mean() for clean in IMAGES]
        assert np.argmin(errors) == index
        assert min(errors) < 3


@pytest.mark.parametrize("name", ["hlg.mov", "pq.mkv"])
def test_hdr_is_not_washed_out(card, name):
    with av.open(card / name) as container:
        untouched = next(container.decode(video=0)).to_ndarray(format="bgr24")
    ours = open_frames(card / name).at(0)
    assert cv2.absdiff(ours, IMAGES[0]).mean() < cv2.absdiff(untouched, IMAGES[0]).mean() / 2


def test_a_variable_rate_keeps_each_frames_own_time(card):
    index = open_frames(card / "variable rate.mkv").index
    assert [1000 * index.seconds_at(n) for n in range(COUNT)] == pytest.approx(STAMPS)


def test_a_new_size_starts_a_new_shot_in_its_own_pixels(card):
    frames = open_frames(card / "growing.TS")
    assert (frames.index.frame_count, frames.index.cuts) == (COUNT + 3, (COUNT,))
    assert [frames.at(n).shape[1] for n in (COUNT - 1, COUNT)] == [640, 800]
