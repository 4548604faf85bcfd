"""What the leader and its helpers tell each other, as lines of JSON."""

from typing import IO, TypeAlias

import msgspec

from farread.run.tasks import Task


class _Message(msgspec.Struct, tag=True):
    def send(self, pipe: IO[bytes]) -> None:
        pipe.write(msgspec.json.encode(self) + b"\n")
        pipe.flush()


class Begin(_Message):
    """A new phase, in which the helper has so many cores."""

    cores: int


class Do(_Message):
    chain: list[Task]


class Place(_Message):
    """The answer to `Find`: the fields of a `Source`."""

    path: str
    pictures: list[str]
    mark: tuple[int, int] | None


class Find(_Message):
    recording: str


class Progress(_Message):
    tasks: float
    """How many more are done."""


class Warned(_Message):
    text: str


class Done(_Message):
    pass


class Refused(_Message):
    """An `InputError`."""

    text: str


class Failed(_Message):
    """An `OSError`, such as a full disk."""

    number: int | None
    text: str
    path: str | None


Order: TypeAlias = Begin | Do | Place
Report: TypeAlias = Find | Progress | Warned | Done | Refused | Failed
