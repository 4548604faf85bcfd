import io
import itertools
import threading
import weakref
from fractions import Fraction

import av
import cv2
import numpy as np
import pytest
from hypothesis import given, strategies
from PIL import Image
from support import open_frames

from farread.errors import InputError
from farread.rendering.street import Street
from farread.video import decode as decoding
from farread.video.clips import cut_into_clips
from farread.video.decode import check_decodes, decode
from farread.video.encode import write_video
from farread.video.frames import Frames
from farread.video.index import Index, build_index
from farread.video.sources import Source, find_sources

NOISE = cv2.resize(
    np.random.default_rng(0).integers(256, size=(12, 40, 3), dtype=np.uint8), (320, 64)
)


def write_pan(path, codec="libx264", container_options=None, prepare=None):
    """60 frames of 96×64 that slide over noise, with B-frames and a keyframe every 10."""
    with (
        path.open("wb") as file,
        av.open(file, "w", container_options=container_options) as container,
    ):
        stream = container.add_stream(codec, 25, {"g": "10"})
        stream.cctx.width, stream.cctx.height = 96, 64
        if prepare:
            prepare(stream)
        for number in range(60):
            image = np.ascontiguousarray(NOISE[:, 2 * number : 2 * number + 96])
            container.mux(stream.encode(av.VideoFrame.from_ndarray(image, "bgr24")))
        container.mux(stream.encode(None))
    return path


def all_pixels(path):
    return [frame.pixels() for frame in decode(Source(path))]


@pytest.mark.parametrize(
    ("name", "codec"),
    [
        ("a.mp4", "libx264"),
        ("a.ts", "libx264"),
        ("a.mkv", "libx265"),
        ("a.avi", "libx264"),
        ("a.webm", "libvpx-vp9"),
        ("a.h264", "libx264"),
    ],
)
def test_any_range_in_either_direction_gives_the_frames_of_a_plain_decode(tmp_path, name, codec):
    path = write_pan(tmp_path / name, codec)
    expected = all_pixels(path)
    assert len(expected) == 60
    frames = open_frames(path, cache_bytes=7 * expected[0].nbytes)
    for wanted in (range(37, 52), range(60), range(3, 60, 19), [59], [20, 20, 21]):
        for order in (wanted, wanted[::-1]):
            got = list(frames.read(order))
            assert [index for index, _ in got] == list(order)
            assert all(np.array_equal(image, expected[index]) for index, image in got)


def test_reading_backward_decodes_little_twice_and_holds_only_what_fits(tmp_path, monkeypatch):
    path, made, frame_of = write_pan(tmp_path / "a.mp4"), [], decoding.frame_of
    frames = open_frames(path, cache_bytes=20 * next(decode(Source(path))).held_bytes)

    def noted(*arguments):
        made.append(weakref.ref(frame := frame_of(*arguments)))
        return frame

    monkeypatch.setattr(decoding, "frame_of", noted)
    for _ in frames.read(range(60)[::-1]):
        assert sum(reference() is not None for reference in made) <= 22
    assert 60 <= len(made) <= 75


def test_dropped_frames_free_their_decoder_at_once(tmp_path):
    frames = open_frames(write_pan(tmp_path / "a.mp4"))
    frames.at(30)
    (cursor,) = map(weakref.ref, frames._cursors.values())
    del frames
    assert cursor() is None


def test_a_read_that_fails_is_not_taken_for_the_end_of_the_file(tmp_path):
    path, stop = write_pan(tmp_path / "a.mp4"), threading.Event()

    class Stoppable(io.BytesIO):
        def read(self, count=-1):
            if stop.is_set():
                raise TimeoutError
            return super().read(min(count, 256))

    source = Source(path, open=lambda _: Stoppable(path.read_bytes()))
    frames = Frames(source, build_index(source))
    frames.at(20)
    stop.set()
    with pytest.raises(TimeoutError):
        frames.at(59)
    stop.clear()
    assert np.array_equal(frames.at(59), all_pixels(path)[59])


@pytest.mark.parametrize("degrees", [90, 180, 270])
@pytest.mark.parametrize("mirrored", [False, True])
def test_a_rotation_or_mirror_flag_is_applied(tmp_path, degrees, mirrored):
    plain = all_pixels(write_pan(tmp_path / "plain.mp4"))[0]
    flagged = write_pan(
        tmp_path / "phone.mp4", prepare=lambda s: s.set_display_rotation(degrees, hflip=mirrored)
    )
    turned = np.rot90(plain, degrees // 90)
    assert np.array_equal(all_pixels(flagged)[0], turned[:, ::-1] if mirrored else turned)


def test_wide_pixels_are_stretched(tmp_path):
    def widen(stream):
        stream.cctx.sample_aspect_ratio = Fraction(3, 2)

    assert all_pixels(write_pan(tmp_path / "a.mp4", prepare=widen))[0].shape == (64, 144, 3)


def test_a_name_that_ffmpeg_would_interpret_is_only_a_name(tmp_path):
    path = write_pan(tmp_path / "a.mp4").rename(tmp_path / "http:é 100%d.MP4")
    assert len(all_pixels(path)) == 60


def test_a_playlist_cannot_open_another_file(tmp_path):
    write_pan(tmp_path / "a.ts")
    (tmp_path / "list.mp4").write_text("ffconcat version 1.0\nfile a.ts\n")
    with pytest.raises(InputError, match=r"list\.mp4: the file is not a video"):
        check_decodes(Source(tmp_path / "list.mp4"))


def test_a_picture_is_turned_as_its_exif_tag_says(tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6  # shown a quarter turn clockwise
    Image.fromarray(NOISE[..., ::-1]).save(tmp_path / "a.png", exif=exif)
    (frame,) = decode(*find_sources([tmp_path / "a.png"]))
    assert np.array_equal(frame.pixels(), np.rot90(NOISE, -1))


def test_a_cut_is_found_and_driving_is_no_cut(tmp_path):
    shots = [Street(seed, frame_count=20).frames() for seed in (1, 2)]
    write_video(tmp_path / "a.mp4", (image for image, _ in itertools.chain(*shots)), 15)
    index = build_index(Source(tmp_path / "a.mp4"))
    assert (index.frame_count, index.cuts) == (40, (20,))
    assert index.frames_per_second == pytest.approx(15)


@given(strategies.lists(strategies.integers(1, 400), min_size=1, max_size=5))
def test_clips_cover_every_frame_once_and_never_reach_over_a_cut(shot_lengths):
    *cuts, count = itertools.accumulate(shot_lengths)
    clips = cut_into_clips(Index(count, 10, cuts=tuple(cuts)), max_seconds=5)
    assert [index for clip in clips for index in clip.frames] == list(range(count))
    for clip in clips:
        assert 0 < len(clip.frames) <= 50
        assert not set(cuts) & set(clip.reach[1:])
    for before, after in itertools.pairwise(clips):
        if after.start not in cuts:
            assert (before.reach_stop, after.reach_start) == (after.stop, before.start)
