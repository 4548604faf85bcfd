"""A job's run folder in the bucket, as the library's `Store`."""

from farread.run.folder import ARTIFACTS
from farread.run.store import Store
from farread_services import keys
from farread_services.bucket import Bucket


class BucketStore(Store):
    def __init__(self, bucket: Bucket, prefix: str) -> None:
        self._bucket, self._prefix = bucket, prefix
        self.written: dict[str, int] = {}
        """The size of each thing that it has written and not deleted."""

    def has(self, key: str) -> bool:
        return self._bucket.find(self.place_of(key)) is not None

    def read(self, key: str) -> bytes:
        return self._bucket.read(self.place_of(key))

    def write(self, key: str, content: bytes) -> None:
        self._bucket.write(self.place_of(key), content)
        self.written[key] = len(content)

    def delete(self, key: str) -> None:
        self._bucket.delete([self.place_of(key)])
        self.written.pop(key, None)

    def place_of(self, key: str) -> str:
        return self._prefix + key


def folder_of(bucket: Bucket, job_id: str) -> BucketStore:
    return BucketStore(bucket, keys.run_folder(job_id))


def artifacts_of(bucket: Bucket, job_id: str) -> BucketStore:
    return BucketStore(bucket, f"{keys.run_folder(job_id)}{ARTIFACTS}/")
