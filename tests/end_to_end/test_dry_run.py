import itertools
import re

import numpy as np
import pytest
from footage import cut_off, encode
from support import run_farread

import farread
from farread.forecast import trial
from farread.video.decode import decode
from farread.video.excerpts import length_seconds, write_excerpt
from farread.video.sources import Source


def test_a_dry_run_foretells_the_run_from_a_part_of_it_and_writes_nothing(
    streets, learnt, tmp_path, monkeypatch
):
    monkeypatch.setattr(trial, "TRIAL_SECONDS", 0)
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    found = farread.estimate(list(streets), tmp_path / "run", teacher="builtin", progress=False)
    assert (found.sampled_seconds, found.footage_seconds) == pytest.approx((6, 12), abs=0.1)
    assert found.tracks == pytest.approx(sum(one.tracks for one in learnt.inputs), rel=0.4)
    stored = sum(path.stat().st_size for path in learnt.run.rglob("*") if path.is_file())
    assert 0.5 < (found.labelling.disk_bytes + found.training.disk_bytes) / stored < 3
    assert not any(tmp_path.iterdir())


def test_a_dry_run_on_footage_with_no_text_says_so(tmp_path):
    video = encode(tmp_path / "a.mp4", [np.full((64, 96, 3), n, np.uint8) for n in range(30)])
    done = run_farread(
        "label", video, "--out", tmp_path / "run", "--teacher", "builtin", "--dry-run"
    )
    assert re.search(r"Labelling: \d+ seconds, and [\d.]+MB of disk", done.stdout), done.stderr
    assert "no legible text" in done.stdout
    assert not (tmp_path / "run").exists()


@pytest.mark.parametrize(
    ("name", "codec"),
    [
        *(("a.mp4", "libx264"), ("a.ts", "libx264"), ("a.mov", "libx265")),
        *(("a.webm", "libvpx-vp9"), ("a.avi", "mjpeg"), ("a.avi", "libx264")),
        ("a.h264", "libx264"),
    ],
)
def test_an_excerpt_has_the_videos_own_frames_from_about_its_start(tmp_path, name, codec):
    images = [np.full((64, 96, 3), 2 * n, np.uint8) for n in range(90)]
    source = Source(encode(tmp_path / name, images, codec, g="15"))
    assert length_seconds(source) == pytest.approx(6, abs=0.2)
    whole, part = (
        [frame.pixels().mean() for frame in decode(one)]
        for one in (source, write_excerpt(source, 3, 2, tmp_path / "excerpt"))
    )
    assert abs(len(part) - 30) <= 4
    assert abs((start := whole.index(part[0])) - 45) <= 15
    assert part[:26] == whole[start : start + 26]


def test_the_lost_end_of_a_file_gives_no_excerpt(tmp_path):
    noise = np.random.default_rng(0).integers(256, size=(90, 64, 96, 3), dtype=np.uint8)
    video = encode(tmp_path / "a.mp4", noise, muxing={"movflags": "frag_keyframe"}, g="15")
    cut_off(video, 0.001)
    assert write_excerpt(Source(video), 3, 2, tmp_path / "excerpt") is None


def test_excerpts_are_spread_over_long_and_short_files_and_never_repeat(tmp_path):
    lengths = {Source(tmp_path / "long"): 1300.0, Source(tmp_path / "short"): 2.0}
    places = list(trial._spread(lengths))
    assert len(set(places)) == len(places) == 101
    starts = sorted(start for _, start in places[:8])
    assert max(b - a for a, b in itertools.pairwise([0, *starts, 1300])) < 260
