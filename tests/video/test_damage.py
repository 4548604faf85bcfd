import re

import av
import cv2
import numpy as np
import pytest
from footage import cut_off, encode
from support import open_frames, run_farread

from farread.errors import InputError
from farread.video.masks import GREY

NOISE = np.random.default_rng(0).integers(256, size=(16, 90, 3), dtype=np.uint8)
PAN = [cv2.resize(NOISE, (720, 128))[:, 4 * n : 4 * n + 160] for n in range(90)]


def write(path, codec="libx264"):
    # The muxer can move an index to the front only in a file that it has opened itself.
    encode(plain := path.with_stem("plain"), PAN, codec, g="20")
    index_first = {"movflags": "faststart"} if path.suffix in (".mp4", ".mov") else {}
    with av.open(plain) as source, av.open(path, "w", options=index_first) as copy:
        stream = copy.add_stream_from_template(source.streams.video[0])
        for packet in filter(lambda packet: packet.size, source.demux()):
            packet.stream = stream
            copy.mux(packet)
    return path


def pictures(frames):
    return [image for _, image in frames.read(range(frames.index.frame_count))]


@pytest.mark.parametrize("share", [0.45, 0.6, 0.83])
@pytest.mark.parametrize(
    ("name", "codec"),
    [("a.mp4", "libx264"), ("a.mov", "libx265"), ("a.mkv", "libx264"), ("a.avi", "mjpeg")],
)
def test_a_cut_off_file_gives_its_whole_frames_and_counts_the_rest(tmp_path, name, codec, share):
    whole = pictures(open_frames(path := write(tmp_path / name, codec)))
    frames = open_frames(cut_off(path, share))
    count = frames.index.frame_count
    assert 90 * share - 22 < count < 90
    assert np.array_equal(pictures(frames), whole[:count])
    lost = re.fullmatch(
        rf"it is cut off after {count} frames, and (\d+) more .*", frames.index.damage
    )
    assert int(lost[1]) == pytest.approx(90 - count, abs=2)


def test_a_cut_off_transport_stream_cannot_say_how_much_is_lost(tmp_path):
    whole = pictures(open_frames(path := encode(tmp_path / "a.ts", PAN, g="20")))
    path.write_bytes(path.read_bytes()[:32768])
    frames = open_frames(path)
    assert "does not say how many more" in frames.index.damage
    assert np.array_equal(pictures(frames), whole[: frames.index.frame_count])


def test_an_end_that_was_never_written_is_lost_too(tmp_path):
    content = (path := write(tmp_path / "a.mp4")).read_bytes()
    path.write_bytes(content[: len(content) // 2].ljust(len(content), b"\0"))
    index = open_frames(path).index
    assert 25 < index.frame_count < 55
    assert f"and {90 - index.frame_count} more" in index.damage


def test_a_file_cut_off_before_its_index_is_named_with_the_cause(tmp_path):
    with pytest.raises(InputError, match=r"a\.mp4: the file is cut off before its index"):
        open_frames(cut_off(encode(tmp_path / "a.mp4", PAN), 0.7))


def test_frames_after_a_bad_spot_keep_their_numbers(tmp_path, caplog):
    whole = pictures(open_frames(path := write(tmp_path / "a.mp4")))
    content = bytearray(path.read_bytes())
    content[len(content) // 2 : len(content) // 2 + 2000] = b"\xff" * 2000
    path.write_bytes(content)
    ours = pictures(frames := open_frames(path))
    assert np.array_equal(ours[-20:], whole[-20:])
    assert any((image == GREY).all() for image in ours)
    assert "can't be decoded" in frames.index.damage or "is damaged" in caplog.text


def test_a_bad_picture_among_frames_is_named_and_shifts_no_other(tmp_path):
    for number, image in enumerate(PAN[:5]):
        cv2.imwrite(tmp_path / f"{number}.png", image)
    cut_off(tmp_path / "2.png", 0.5)
    frames = open_frames(tmp_path)
    assert frames.index.damage == "1 of its frames can't be decoded, from 2.png"
    assert np.array_equal(frames.at(3), PAN[3])


def test_bad_files_among_good_ones_are_named_skipped_and_counted(streets, tmp_path):
    (card := tmp_path / "card").mkdir()
    (card / "good.mp4").symlink_to(next(iter(streets)))
    (card / "gone.mp4").symlink_to(tmp_path / "nowhere")
    (card / "empty.mp4").touch()
    (card / "notes\x1b.mp4").write_text("Shopping list: eggs")
    cut_off(write(card / "part.mp4"), 0.5)
    done = run_farread("label", card, "--teacher", "builtin", "--out", tmp_path / "run")
    assert done.returncode == 0, done.stderr
    for words in ("Skipped: 3 files", "empty.mp4: the file is empty", "part: it is cut off after"):
        assert words in done.stdout
    done = run_farread("detect", card, "--model", "builtin", "--out", tmp_path / "found")
    assert (done.returncode, "\x1b" in done.stderr) == (0, False)
    assert "3 of the 6 inputs were skipped" in done.stderr
    assert {path.stem for path in (tmp_path / "found").iterdir()} == {"good", "part", "plain"}
