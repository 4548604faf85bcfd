"""From the paths that a user names to the recordings in them."""

import hashlib
import logging
import os
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import BinaryIO

from farread.errors import InputError

PICTURE_SUFFIXES = {".bmp", ".jpeg", ".jpg", ".png", ".tif", ".tiff", ".webp"}
VIDEO_SUFFIXES = {
    *(".3gp", ".avi", ".flv", ".m2ts", ".m4v", ".mkv", ".mov"),
    *(".mp4", ".mpeg", ".mpg", ".mts", ".ts", ".webm", ".wmv"),
}
_HIDDEN = (".", "$RECYCLE.BIN", "System Volume Information", "@eaDir")
_DRAWN = (".overlay", ".side-by-side")
"""farread's own drawings, whose captions must not be learnt as scene text."""


def _open_file(path: Path) -> BinaryIO:
    return path.open("rb")


@dataclass(frozen=True)
class Source:
    """A video file, a folder of frames, or one picture."""

    path: Path
    pictures: tuple[Path, ...] = ()
    """The frames in order, unless this is a video file."""
    open: Callable[[Path], BinaryIO] = _open_file
    """Gives a seekable file. With another opener, the paths are only names."""
    mark: tuple[int, int] | None = None
    """A video's size and time of change when it was `marked`."""

    @property
    def is_folder(self) -> bool:
        return bool(self.pictures) and self.path not in self.pictures

    @property
    def files(self) -> tuple[Path, ...]:
        return self.pictures or (self.path,)

    def marked(self) -> "Source":
        """From now on, `check_unchanged` notices if the video is written to."""
        return self if self.pictures else replace(self, mark=_mark_of(self.path))

    def check_unchanged(self) -> None:
        if self.mark is not None and self.mark != _mark_of(self.path):
            raise InputError(f"{self.path}: it changed while it was being read; run this again")

    def digest(self) -> str:
        """Names the content, wherever it lies and whatever it is called."""
        return recording_digest(map(file_sha256, self.files))


def _mark_of(path: Path) -> tuple[int, int]:
    return (status := path.stat()).st_size, status.st_mtime_ns


def file_sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def recording_digest(sha256s: Iterable[str]) -> str:
    """From the hashes of a recording's files, in order."""
    return hashlib.sha256(bytes.fromhex("".join(sha256s))).hexdigest()[:32]


def find_sources(paths: Iterable[Path]) -> list[Source]:
    """Every recording at or below `paths`, once each."""
    found: dict[Path, Source] = {}
    for given in paths:
        path = Path(os.path.abspath(given))  # noqa: PTH100 (a link keeps its own name)
        if path.is_dir():
            sources = _sources_below(path)
            if not sources:
                raise InputError(f"{given}: the folder holds no videos and no frames")
        elif path.is_file():
            sources = [Source(path, (path,) if path.suffix.lower() in PICTURE_SUFFIXES else ())]
        else:
            raise InputError(f"{given}: {'not a plain file' if path.exists() else 'no such file'}")
        for source in sources:
            if re.search("[\ud800-\udfff]", str(source.path)):
                raise InputError(f"{str(source.path)!a}: the name is not UTF-8; rename it")
            found.setdefault(source.path.resolve(), source)
    if not found:
        raise InputError("no input was named")
    return list(found.values())


def output_names(inputs: Sequence[tuple[Path, bool]]) -> list[str]:
    """Names for pairs of a path and whether it is a folder.

    A name is the stem. Where stems collide it keeps its folders, and if need be its suffix.
    """
    bare = [path if is_folder else path.with_suffix("") for path, is_folder in inputs]
    folders = defaultdict(list)
    for path in bare:
        folders[path.name.casefold()].append(path.parent)
    roots = {stem: os.path.commonpath(group) for stem, group in folders.items()}
    pairs = [(whole, path) for (whole, _), path in zip(inputs, bare, strict=True)]
    taken = Counter(str(path).casefold() for pair in pairs for path in set(pair))
    return [
        (whole if taken[str(path).casefold()] > 1 else path)
        .relative_to(roots[path.name.casefold()])
        .as_posix()
        for whole, path in pairs
    ]


def _sources_below(folder: Path) -> list[Source]:
    """The videos of a tree. Pictures beside videos are thumbnails, so count only without any."""
    videos: list[Source] = []
    frame_folders: list[Source] = []
    for parent, folders, names in os.walk(folder, onerror=_warn_unreadable):
        folders[:] = sorted((n for n in folders if not n.startswith(_HIDDEN)), key=natural_order)
        files = [Path(parent, n) for n in sorted(names, key=natural_order) if not n.startswith(".")]
        files = [file for file in files if not file.stem.endswith(_DRAWN)]
        videos += [Source(file) for file in files if file.suffix.lower() in VIDEO_SUFFIXES]
        if pictures := tuple(file for file in files if file.suffix.lower() in PICTURE_SUFFIXES):
            frame_folders.append(Source(Path(parent), pictures))
    return videos or frame_folders


def _warn_unreadable(error: OSError) -> None:
    logging.getLogger("farread").warning(
        "%s: %s, so it is left out", error.filename, error.strerror
    )


def natural_order(name: str) -> list[str | int]:
    """Sorts `2.jpg` before `10.jpg`."""
    parts = re.split(r"([0-9]+)", name.casefold())
    return [int(part) if i % 2 else part for i, part in enumerate(parts)]
