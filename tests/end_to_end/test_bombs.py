"""Small files that would take all memory or time. Each is tried under a cap on both."""

import os
import resource
import struct
import zipfile
import zlib

import numpy as np
import pytest
from footage import encode
from support import run_farread

CPU_SECONDS, MEMORY_BYTES = 6, 2**30
ENTITIES = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))


def huge_png(path):
    def chunk(kind, body):
        return (
            struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body))
        )

    header = struct.pack(">IIBBBBB", 12_000, 12_000, 1, 0, 0, 0, 0)
    rows = zlib.compress(bytes(1501 * 12_000))
    chunks = chunk(b"IHDR", header) + chunk(b"IDAT", rows) + chunk(b"IEND", b"")
    path.write_bytes(b"\x89PNG\r\n\x1a\n" + chunks)


def huge_frames(path, first=0):
    """From that frame on, each JPEG says that it is 16,000 px each way."""
    encode(path, [np.zeros((48, 64, 3), np.uint8)] * 3, "mjpeg")
    size = b"\x11\x08" + struct.pack(">HH", 48, 64)
    parts = path.read_bytes().split(size)
    huge = b"\x11\x08" + struct.pack(">HH", 16_000, 16_000)
    path.write_bytes(huge.join([size.join(parts[: first + 1]), *parts[first + 1 :]]))


def zip_bomb(path):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("annotations.xml", "<annotations>" + "<a/>" * 10**7)


def text(content):
    return lambda path: path.write_text(content())


BOMBS = {
    "huge.png": (huge_png, "over the limit"),
    "huge.mkv": (huge_frames, "over the limit|no frame that can be decoded"),
    "laughs.xml": (
        text(lambda: f'<!DOCTYPE a [<!ENTITY e0 "a">{ENTITIES}]><a>&e9;</a>'),
        "entities",
    ),
    "deep.xml": (text(lambda: "<Frames>" + "<a>" * 10**7), "nested"),
    "deep.json": (text(lambda: "[" * 10**7), "recursion"),
    "packed.zip": (zip_bomb, "unpacks to over"),
    "dotted.toml": (text(lambda: "a" + ".a" * 400_000 + " = 1"), "too large"),
    "deep.toml": (text(lambda: "a = " + "[" * 500_000), "recursion"),
}


def capped(*arguments):
    def cap():
        resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS, CPU_SECONDS))
        resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_BYTES, MEMORY_BYTES))

    return run_farread(*arguments, preexec_fn=cap, env=os.environ | {"OMP_NUM_THREADS": "1"})


@pytest.mark.parametrize("name", BOMBS)
def test_a_bomb_is_refused_quickly_and_by_name(tmp_path, name):
    (make, causes), path, out = BOMBS[name], tmp_path / name, tmp_path / "out"
    make(path)
    if path.suffix == ".toml":
        done = capped("label", tmp_path, "--recipe", path, "--out", out)
    elif path.suffix in (".png", ".mkv"):
        done = capped("detect", path, "--model", "builtin", "--out", out)
    else:
        done = capped("evaluate", "labels", path, path)
    assert done.returncode == 2, done.stderr
    assert done.stderr.startswith(f"farread: {path}: ")
    assert any(cause in done.stderr for cause in causes.split("|"))


def test_frames_that_turn_huge_are_never_decoded(tmp_path):
    huge_frames(path := tmp_path / "a.mkv", first=1)
    done = capped("detect", path, "--model", "builtin", "--out", tmp_path / "out")
    assert done.returncode == 0, done.stderr
    assert "2 more" in done.stderr
