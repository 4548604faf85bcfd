"""Doing one order, with the library's stages on the job's folder in the bucket."""

import hashlib
import time
from collections.abc import Callable
from functools import lru_cache, partial

from farread.documents import decode_document
from farread.handover import hand_over
from farread.run.folder import JOB_FILE
from farread.run.job import Job
from farread.run.store import digest, encode
from farread.run.worker import Keep, Worker
from farread.video.sources import Source
from farread_services import keys
from farread_services.bucket import FULL, Blob, Bucket
from farread_services.config import Config
from farread_services.footage import Video, open_blob
from farread_services.logs import log
from farread_services.orders import Answer, Fingerprint, HandOver, Order
from farread_services.stores import artifacts_of, folder_of

PATIENCE_LEASES = 3


class Doer:
    def __init__(self, config: Config, keep: Keep) -> None:
        self.paused = ""
        """Why the order in hand waits for the store, if it does."""
        self._bucket, self._keep = Bucket(config, self._note_wait), keep
        self._paused_at, self._patience = 0.0, PATIENCE_LEASES * config.lease_seconds
        self._source = lru_cache(8)(self._read_source)

    @property
    def is_cut_off(self) -> bool:
        """Whether the store has been out of reach for so long that another worker should try."""
        return self.paused not in ("", FULL) and time.monotonic() - self._paused_at > self._patience

    def wait_for_store(self) -> None:
        self._bucket.exists()

    def do(self, order: Order, on_progress: Callable[[float], None]) -> Answer:
        """Work whose result is there already is not done again."""
        self.paused = ""
        job_id, artifacts = order.job_id, artifacts_of(self._bucket, order.job_id)
        if isinstance(order.work, Fingerprint):
            return Answer("done", self._fingerprint(job_id, order.work.blob))
        if isinstance(order.work, HandOver):
            folder = folder_of(self._bucket, job_id)
            job = decode_document(folder.read(JOB_FILE), Job, folder.place_of(JOB_FILE))
            hand_over(job, artifacts, folder)
        elif not artifacts.has(order.work.key):
            worker = Worker(artifacts, partial(self._source, job_id), self._keep)
            worker.do(order.work, on_progress)
        return Answer("done", stored_bytes=sum(artifacts.written.values()))

    def rest(self) -> None:
        self._keep.drop_frames()

    def _note_wait(self, reason: str) -> None:
        if reason and not self.paused:
            log.warning("waiting: %s", reason)
            self._paused_at = time.monotonic()
        self.paused = reason

    def _fingerprint(self, job_id: str, blob: Blob) -> str:
        key = f"{keys.records(job_id)}sha256/{digest(encode(blob))}"
        if self._bucket.find(key) is None:
            with open_blob(self._bucket, blob) as file:
                sha256 = hashlib.file_digest(file, "sha256")
            self._bucket.write(key, sha256.hexdigest().encode())
        return self._bucket.read(key).decode()

    def _read_source(self, job_id: str, recording: str) -> Source:
        key = keys.footage(job_id, recording)
        return decode_document(self._bucket.read(key), Video, key).source(self._bucket)
