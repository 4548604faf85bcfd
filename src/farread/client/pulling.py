"""Fetching a job's files, each checked against the SHA-256 that was noted when it was made."""

import hashlib
import itertools
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from farread.atomic import replacing
from farread.client.connection import Connection
from farread.errors import InputError, ServiceError
from farread.progress import progress_bar
from farread.run.folder import ARTIFACTS, JOB_FILE, RUN_FILE, RunFolder
from farread.v1 import gateway_pb2 as pb
from farread.video.sources import file_sha256

AT_ONCE = 8


def download(connection: Connection, job_id: str, name: str, path: Path, *, replace: bool) -> None:
    """Does nothing if `path` is that file already."""

    def attempt() -> None:
        known = file_sha256(path) if path.is_file() else ""
        request = pb.DownloadRequest(job_id=job_id, name=name, known_sha256=known)
        pieces = connection.stub.Download(request, metadata=connection.metadata)
        first, content = next(pieces), hashlib.sha256()
        if known and first.sha256 == known:
            return
        if known and not replace:
            raise InputError(f"{path}: not the same as job {job_id}'s; pull into another folder")
        with replacing(path) as file:
            for piece in itertools.chain([first], pieces):
                content.update(piece.data)
                file.write(piece.data)
            if content.hexdigest() != first.sha256:
                raise ServiceError(f"{name}: in job {job_id}, it does not match its checksum")

    connection.persist(attempt)


def pull(connection: Connection, job_id: str, out: Path, progress: bool) -> None:
    """Only artifacts are ever replaced: anything else that differs may be the user's own work."""
    run = RunFolder(out)
    listing = connection.stream(connection.stub.ListFiles, pb.ListFilesRequest(job_id=job_id))
    sizes = {file.name: file.size_bytes for batch in listing for file in batch.files}
    if JOB_FILE not in sizes:
        raise InputError(f"{job_id}: the job ended before it had a run folder")
    if strange := [name for name in sizes if not RUN_FILE.fullmatch(name)]:
        raise ServiceError(f"{strange[0]}: not a file of a run folder; is farread up to date?")

    def fetch(name: str) -> int:
        download(connection, job_id, name, run.path / name, replace=name.startswith(ARTIFACTS))
        return sizes[name]

    for name in sizes:
        if not name.startswith(ARTIFACTS) and (run.path / name).exists():
            fetch(name)  # so that a refusal comes before any write
    pool, done = ThreadPoolExecutor(AT_ONCE), 0
    with run.locked(), progress_bar("Pulling", sum(sizes.values()), progress) as advance_to:
        try:
            for size in pool.map(fetch, sizes.keys() - {JOB_FILE}):
                advance_to(done := done + size)
        finally:
            pool.shutdown(cancel_futures=True)
        fetch(JOB_FILE)  # last, since it makes the folder a run
