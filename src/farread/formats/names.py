"""Pairing files of labels with the inputs that they belong to."""

import re
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path, PurePosixPath

from farread.errors import InputError


class Names:
    """Finds the one that a name means, though it has other folders, case or punctuation."""

    def __init__(self, names: Iterable[str]) -> None:
        self._by_stem = defaultdict(list)
        for name in names:
            self._by_stem[_parts(name)[-1]].append(name)

    def find(self, name: str) -> str | None:
        wanted = _parts(name)
        namesakes = self._by_stem[wanted[-1]]
        below = [
            other
            for other in namesakes
            if all(a == b for a, b in zip(wanted[::-1], _parts(other)[::-1], strict=False))
        ]
        exact = [other for other in namesakes if other.casefold() == name.casefold()]
        for fitting in ([n for n in exact if n == name], exact, below):
            if len(fitting) == 1:
                return fitting[0]
        if below:
            raise InputError(
                f"{name}: it could be {below[0]} or {below[1]}; put it in that folder, and name "
                "the folder above"
            )
        return None


class XmlFiles:
    """A folder of `NAME.xml`."""

    def __init__(self, folder: Path) -> None:
        paths = (path.relative_to(folder) for path in folder.rglob("[!.]*.[xX][mM][lL]"))
        self._folder, self._paths = folder, {p.with_suffix("").as_posix(): p for p in paths}
        self._names = Names(self._paths)

    def named(self, name: str) -> Path:
        """Where it would be, if there is none."""
        found = self._names.find(name)
        return self._folder / (f"{name}.xml" if found is None else self._paths[found])


def _parts(name: str) -> list[tuple[str, ...]]:
    parts = PurePosixPath(name.casefold()).parts or ("",)
    return [tuple(re.findall(r"[0-9]+|[^\W0-9_]+", part)) or (part,) for part in parts]
