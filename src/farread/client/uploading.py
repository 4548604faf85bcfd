"""Sending the gateway the files that it lacks, each from where an earlier try stopped."""

import os
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path

from farread.client.connection import Connection
from farread.errors import InputError
from farread.progress import progress_bar
from farread.v1 import gateway_pb2 as pb
from farread.video.sifting import Named
from farread.video.sources import file_sha256

PIECE_BYTES = 2**20


def upload_all(connection: Connection, named: Sequence[Named], progress: bool) -> list[pb.Video]:
    """Names start below their common folder."""
    root = os.path.commonpath([one.source.path.parent for one in named])
    sizes = {path: path.stat().st_size for one in named for path in one.source.files}
    sha256s, sent = {}, 0
    with progress_bar("Uploading", sum(sizes.values()), progress) as advance_to:
        for path, size in sizes.items():
            sha256s[path] = file_sha256(path)
            report = partial(_report, advance_to, sent)
            connection.persist(partial(_upload, connection, path, sha256s[path], report), path)
            advance_to(sent := sent + size)
    videos = []
    for source, held_out in ((one.source, one.held_out) for one in named):
        video = pb.Video(name=source.path.relative_to(root).as_posix(), held_out=held_out)
        if source.is_folder:
            video.frames.sha256.extend(sha256s[path] for path in source.files)
        else:
            video.sha256 = sha256s[source.path]
        videos.append(video)
    return videos


def _report(advance_to: Callable[[float], None], before: int, offset: int) -> None:
    advance_to(before + offset)


def _upload(connection: Connection, path: Path, sha256: str, report: Callable[[int], None]) -> None:
    so_far = connection.call(connection.stub.GetUpload, pb.GetUploadRequest(sha256=sha256))
    if so_far.stored:
        return
    failures: list[OSError] = []  # gRPC would report one from the iterator as UNKNOWN

    def pieces() -> Iterator[pb.UploadRequest]:
        try:
            with path.open("rb") as file:
                size = os.fstat(file.fileno()).st_size
                offset = file.seek(so_far.received_bytes)
                yield pb.UploadRequest(sha256=sha256, size_bytes=size, offset_bytes=offset)
                while data := file.read(PIECE_BYTES):
                    yield pb.UploadRequest(data=data)
                    report(file.tell())
        except OSError as error:
            failures.append(error)

    try:
        connection.stub.Upload(pieces(), metadata=connection.metadata)
    finally:
        if failures:
            raise InputError(f"{path}: can't be read ({failures[0].strerror})")
