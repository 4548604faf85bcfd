"""The S3 bucket, with its many errors sorted into three."""

import hashlib
import io
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TypeVar
from urllib.parse import urlsplit

import urllib3
from minio import Minio
from minio.commonconfig import ComposeSource, CopySource
from minio.datatypes import Object
from minio.deleteobjects import DeleteObject
from minio.error import MinioException, S3Error

from farread.stopping import check_stop
from farread_services.config import Config

T = TypeVar("T")

FULL = "the store is full"

_FULL_CODES = {"XMinioStorageFull", "XMinioAdminBucketQuotaExceeded", "QuotaExceeded"}
_GONE = {"NoSuchKey", "PreconditionFailed", "InvalidRange", "InvalidObjectState"}
_CHECKSUM = "x-amz-meta-sha256"


class StoreError(Exception):
    """The store can't be used for now. It is no `OSError`, so that no decoder blames the video."""


class StoreFullError(StoreError):
    pass


@dataclass(frozen=True)
class Blob:
    """One object, as it was when it was seen."""

    key: str
    size: int
    etag: str
    sha256: str = ""
    """Known for farread's own objects, though not from a listing."""
    modified: float = 0


class Bucket:
    """An object that is missing, or is no longer the `Blob` asked for, is `FileNotFoundError`."""

    def __init__(self, config: Config, on_wait: Callable[[str], None] | None = None) -> None:
        """With `on_wait`, calls wait out a `StoreError`. It gets the reason, and "" afterwards."""
        url, self._name, self._on_wait = urlsplit(config.s3_url), config.bucket, on_wait
        pool = urllib3.PoolManager(
            maxsize=32, timeout=urllib3.Timeout(connect=5, read=120), retries=urllib3.Retry(1)
        )
        self._s3 = Minio(
            url.netloc,
            config.access_key,
            config.secret_key,
            secure=url.scheme == "https",
            region=config.region,
            http_client=pool,
        )

    def exists(self) -> bool:
        return self._call("", lambda: self._s3.bucket_exists(self._name))

    def create(self) -> None:
        if not self.exists():
            self._call("", lambda: self._s3.make_bucket(self._name))

    def find(self, key: str) -> Blob | None:
        try:
            return _blob(self._call(key, lambda: self._s3.stat_object(self._name, key)))
        except FileNotFoundError:
            return None

    def list(self, prefix: str, *, recursive: bool = True) -> Iterator[Blob]:
        with _sorted_errors(prefix):
            yield from map(_blob, self._s3.list_objects(self._name, prefix, recursive))

    def read(self, key: str) -> bytes:
        return self._call(key, lambda: self._s3.get_object(self._name, key).read())

    def checksum(self, blob: Blob) -> str:
        """The one noted when it was written, unless a restore from plain files has lost that."""
        return blob.sha256 or hashlib.sha256(self.read(blob.key)).hexdigest()

    def read_range(self, blob: Blob, offset: int, length: int) -> bytes:
        def get() -> bytes:
            same = {"If-Match": f'"{blob.etag}"'} if blob.etag else {}
            return self._s3.get_object(self._name, blob.key, offset, length, {**same}).read()

        return self._call(blob.key, get)

    def write(self, key: str, content: bytes) -> None:
        checksum, size = hashlib.sha256(content).hexdigest(), len(content)

        def put() -> None:
            file = io.BytesIO(content)
            self._s3.put_object(
                self._name, key, file, size, metadata={_CHECKSUM: checksum}, part_size=2**30
            )

        self._call(key, put)

    def copy(self, source: str, key: str) -> None:
        self._call(
            source, lambda: self._s3.copy_object(self._name, key, CopySource(self._name, source))
        )

    def join(self, parts: Sequence[str], key: str, sha256: str) -> None:
        """Make one object of several, within the store."""
        sources = [ComposeSource(self._name, part) for part in parts]
        self._call(
            key,
            lambda: self._s3.compose_object(self._name, key, sources, metadata={_CHECKSUM: sha256}),
        )

    def delete(self, keys: Iterable[str]) -> None:
        doomed = [DeleteObject(key) for key in keys]

        def remove() -> None:
            for error in self._s3.remove_objects(self._name, doomed):
                raise StoreError(f"the store refuses to delete ({error.code})")

        self._call("", remove)

    def _call(self, key: str, request: Callable[[], T]) -> T:
        while True:
            check_stop()  # so that work which was stopped writes nothing more
            try:
                with _sorted_errors(key):
                    result = request()
            except StoreError as error:
                if self._on_wait is None:
                    raise
                self._on_wait(str(error))
                time.sleep(1)
            else:
                if self._on_wait is not None:
                    self._on_wait("")
                return result


@contextmanager
def _sorted_errors(key: str) -> Iterator[None]:
    try:
        yield
    except S3Error as error:
        if error.code in _GONE:
            raise FileNotFoundError(key) from None
        if error.code in _FULL_CODES:
            raise StoreFullError(FULL) from None
        raise StoreError(f"the store refuses a request ({error.code})") from None
    except (MinioException, urllib3.exceptions.HTTPError) as error:
        raise StoreError(f"the store can't be reached ({type(error).__name__})") from None


def _blob(found: Object) -> Blob:
    return Blob(
        found.object_name or "",
        found.size or 0,
        found.etag or "",
        (found.metadata or {}).get(_CHECKSUM, ""),
        found.last_modified.timestamp() if found.last_modified else 0,
    )
