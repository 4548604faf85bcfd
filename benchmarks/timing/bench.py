"""What every part of the benchmark is given."""

import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from farread.models.pair import ModelPair, find_pair
from timing.interfaces import Interface, opened
from timing.reels import Reel, make_reel


@dataclass(frozen=True)
class Bench:
    data: Path
    out: Path
    scorer: Path
    teacher: Path
    reels: Sequence[str]
    interfaces: Sequence[str]

    @cached_property
    def models(self) -> ModelPair:
        return find_pair(str(self.teacher), None)

    def reel(self, name: str, loops: int = 1) -> Reel:
        return make_reel(name, self.data / "street/test", self.out, loops)

    def cases(self) -> Iterator[tuple[str, Interface, str, Reel]]:
        for how in self.interfaces:
            with opened(how, self.teacher) as interface:
                yield from ((how, interface, name, self.reel(name)) for name in self.reels)

    def new_path(self, name: str = "out") -> Path:
        return Path(tempfile.mkdtemp(dir=self.out), name)

    def recipe(self, text: str) -> Path:
        (path := self.new_path("recipe.toml")).write_text(text)
        return path
