"""A folder of files with common names, which only the command that made them may replace."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from farread.documents import read_document, write_document
from farread.errors import InputError

CLAIM_FILE = ".farread"


@dataclass(frozen=True)
class Claim:
    maker: str
    files: tuple[str, ...] = ()
    """Those that it wrote, as against any that the user has added."""


def check_claim(folder: Path, maker: str) -> Claim:
    if (folder / CLAIM_FILE).is_file():
        if (claim := read_document(folder / CLAIM_FILE, Claim)).maker == maker:
            return claim
    elif not any(folder.glob("[!.]*")):
        return Claim(maker)
    raise InputError(f"{folder}: it holds files that are not from `{maker}`; name another folder")


@contextmanager
def claiming(folder: Path, maker: str) -> Iterator[None]:
    """Once the block ends well, what an earlier one wrote and this one did not is removed."""
    write_document(folder / CLAIM_FILE, claim := check_claim(folder, maker))
    before, earlier = _versions(folder), set(claim.files)
    try:
        yield
        for name, version in _versions(folder).items():
            if name in earlier and before.get(name) == version:
                (folder / name).unlink()
    finally:
        ours = (n for n, now in _versions(folder).items() if n in earlier or before.get(n) != now)
        write_document(folder / CLAIM_FILE, Claim(maker, tuple(sorted(ours))))


def _versions(folder: Path) -> dict[str, tuple[int, int]]:
    files = {path: path.lstat() for path in folder.rglob("[!.]*") if not path.is_dir()}
    return {p.relative_to(folder).as_posix(): (s.st_ino, s.st_mtime_ns) for p, s in files.items()}
