"""Removing farread's own objects from the bucket, and no others."""

import itertools
import re
import time
from collections.abc import Collection, Iterable
from contextlib import suppress

from farread.errors import InputError
from farread_services import keys
from farread_services.bucket import Bucket
from farread_services.gateway.records import Records
from farread_services.gateway.workspace import run_files

_UPLOADED = re.compile(rf"(?:{keys.VIDEOS}|{keys.UPLOADS})([0-9a-f]{{64}})(/\d+)?")


class Tidier:
    def __init__(self, bucket: Bucket) -> None:
        self._bucket, self._records = bucket, Records(bucket)

    def remove_run_folder(self, job_id: str) -> None:
        self._bucket.delete(blob.key for _, blob in run_files(self._bucket, job_id))

    def remove_videos_and_record(self, job_id: str) -> None:
        others = (other for other in self._records.ids() if other != job_id)
        with suppress(InputError):  # a request that can't be read might use any video
            self._bucket.delete(self._uploads_of([job_id]) - self._uploads_of(others))
        self._records.delete(job_id)

    def remove_abandoned(self, seconds: float, under_way: Collection[str]) -> None:
        """Whole or partial uploads that no job uses, and that have not grown for `seconds`."""
        blobs = itertools.chain(self._bucket.list(keys.UPLOADS), self._bucket.list(keys.VIDEOS))
        uploads = [(match[1], b) for b in blobs if (match := _UPLOADED.fullmatch(b.key))]
        fresh = {sha256 for sha256, blob in uploads if blob.modified > time.time() - seconds}
        if old := {
            b.key for sha256, b in uploads if sha256 not in fresh and sha256 not in under_way
        }:
            with suppress(InputError):
                self._bucket.delete(old - self._uploads_of(self._records.ids()))

    def _uploads_of(self, job_ids: Iterable[str]) -> set[str]:
        used = set[str]()
        for job_id in job_ids:
            with suppress(FileNotFoundError):
                videos = self._records.read_request(job_id).videos
                used.update(
                    b.key for video in videos for b in video.blobs if _UPLOADED.fullmatch(b.key)
                )
        return used
