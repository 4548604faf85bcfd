"""What passes through Redis: orders to workers, and their answers. All of it is JSON."""

from importlib import metadata
from typing import ClassVar, Literal, TypeAlias, get_args

import msgspec

from farread.run import tasks
from farread.run.store import digest, encode
from farread_services.bucket import Blob

Service: TypeAlias = Literal["detection", "points", "carrier", "fusion", "training"]
SERVICES: tuple[Service, ...] = get_args(Service)
NAMES = ("gateway", *SERVICES)


class Fingerprint(msgspec.Struct, frozen=True, tag=True):
    """Find the SHA-256 of an object of the user's."""

    title: ClassVar[str] = "Checking"
    blob: Blob


class HandOver(msgspec.Struct, frozen=True, tag=True):
    """Write the student and the report."""

    title: ClassVar[str] = "Reporting"


Work: TypeAlias = tasks.Task | Fingerprint | HandOver


class Order(msgspec.Struct, frozen=True):
    job_id: str
    work: Work

    @property
    def id(self) -> str:
        """The same whenever it is sent, so that a queue holds it once."""
        return f"{self.job_id}:{digest(encode(self.work))}"


VERSION = f"{metadata.version('farread')}+{digest(encode(msgspec.json.schema(Order)))[:8]}"
"""A gateway's orders are done only by workers that have the same."""


def job_of(order_id: str) -> str:
    return order_id.partition(":")[0]


class Answer(msgspec.Struct, frozen=True):
    outcome: Literal["done", "again", "failed"]
    text: str = ""
    """A fingerprint, or why it failed."""
    stored_bytes: int = 0


class Beat(msgspec.Struct, frozen=True):
    """What a worker says of itself, twice a second."""

    time: float
    version: str
    order_id: str = ""
    title: str = ""
    progress: float = 0
    paused: str = ""


def service_for(work: Work) -> Service:
    match work:
        case tasks.DetectTask():
            return "detection"
        case tasks.CarryTask(track) if track.settings.uses_carriers:
            return "carrier"
        case tasks.TrackTask() | tasks.CarryTask():  # so that SAM need not run for a mere copy
            return "points"
        case tasks.TrainTask() | tasks.TrainReaderTask() | tasks.ProveTask() | HandOver():
            return "training"
        case _:
            return "fusion"
