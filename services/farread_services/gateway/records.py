"""What the bucket keeps of a job, beside its run folder. With it, any gateway can go on."""

from dataclasses import dataclass, field
from typing import Literal, TypeAlias

from farread.documents import decode_document, encode_document
from farread.recipe import Recipe
from farread.run.job import Input, Job, Lineage, Skipped
from farread.video.clips import Stretch
from farread_services import keys
from farread_services.bucket import Bucket
from farread_services.footage import Video
from farread_services.orders import Service

State: TypeAlias = Literal["running", "succeeded", "failed", "cancelled", "deleting"]


@dataclass(frozen=True)
class Request:
    """What was asked for, checked, and with each name turned into the thing."""

    videos: tuple[Video, ...]
    recipe: Recipe
    detector: Lineage
    reader: Lineage
    trained_on: tuple[Stretch, ...]
    from_jobs: tuple[str, ...]
    label_only: bool
    skipped: tuple[Skipped, ...]

    def job(self) -> Job:
        inputs = tuple(Input(v.name, v.is_folder, v.recording, v.held_out) for v in self.videos)
        return Job(inputs, self.recipe, self.detector, self.reader, self.trained_on)


@dataclass
class Tally:
    title: str
    service: Service
    done: int
    total: int
    follows: bool = False
    """Whether each of its tasks waits for one of the stage before."""
    failed: int = 0


@dataclass(frozen=True)
class SetAside:
    video: str
    clip: Stretch | None
    """None stands for the whole video."""
    reason: str


@dataclass
class Record:
    id: str
    created_ns: int
    request_key: str
    request_digest: str
    video_count: int
    video_bytes: int
    state: State = "running"
    reason: str = ""
    stages: list[Tally] = field(default_factory=list)
    set_aside: list[SetAside] = field(default_factory=list)
    run_bytes: int = 0
    verdict: str = ""
    verdict_reason: str = ""


class Records:
    def __init__(self, bucket: Bucket) -> None:
        self._bucket = bucket

    def ids(self) -> list[str]:
        folders = self._bucket.list(keys.RECORDS, recursive=False)
        return [folder.key.removeprefix(keys.RECORDS).rstrip("/") for folder in folders]

    def read(self, job_id: str) -> Record:
        key = f"{keys.records(job_id)}job.json"
        return decode_document(self._bucket.read(key), Record, key)

    def write(self, record: Record) -> None:
        self._bucket.write(f"{keys.records(record.id)}job.json", encode_document(record))

    def read_request(self, job_id: str) -> Request:
        key = f"{keys.records(job_id)}request.json"
        return decode_document(self._bucket.read(key), Request, key)

    def write_request(self, job_id: str, request: Request) -> None:
        self._bucket.write(f"{keys.records(job_id)}request.json", encode_document(request))

    def delete(self, job_id: str) -> None:
        """The record goes last, so that a deletion which is cut short is taken up again."""
        last = f"{keys.records(job_id)}job.json"
        self._bucket.delete(b.key for b in self._bucket.list(keys.records(job_id)) if b.key != last)
        self._bucket.delete([last])
