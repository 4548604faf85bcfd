"""Uploads. A file is stored in parts as it comes, so that any gateway can go on with it."""

import asyncio
import hashlib
import itertools
import re
from collections.abc import AsyncIterator

from grpc import StatusCode

from farread.errors import InputError
from farread.v1 import gateway_pb2 as pb
from farread_services import keys
from farread_services.bucket import Bucket
from farread_services.rpc import RefusalError
from farread_services.threads import in_thread

PART_BYTES = 16 * 2**20
"""S3 joins at most 10,000 parts, so this sets the largest upload."""

MAX_AT_ONCE = 16
"""Each holds a part in memory. More wait their turn."""


def check_sha256(text: str) -> str:
    if not re.fullmatch(r"[0-9a-f]{64}", text):
        raise InputError("a SHA-256 must be 64 lower-case hex digits")
    return text


class Uploads:
    def __init__(self, bucket: Bucket, max_bytes: int) -> None:
        self.under_way: set[str] = set()
        self._bucket, self._max_bytes = bucket, max_bytes
        self._places = asyncio.Semaphore(MAX_AT_ONCE)

    def progress(self, sha256: str) -> pb.GetUploadResponse:
        if self._bucket.find(keys.VIDEOS + check_sha256(sha256)):
            return pb.GetUploadResponse(stored=True)
        whole = {b.key for b in self._bucket.list(_folder(sha256)) if b.size == PART_BYTES}
        count = next(n for n in itertools.count() if _part(sha256, n) not in whole)
        return pb.GetUploadResponse(received_bytes=count * PART_BYTES)

    async def receive(self, pieces: AsyncIterator[pb.UploadRequest]) -> None:
        first = await anext(pieces, pb.UploadRequest())
        sha256 = check_sha256(first.sha256)
        if first.size_bytes > self._max_bytes:
            limit = f"the file is over the limit of {self._max_bytes:,} bytes"
            raise RefusalError(StatusCode.RESOURCE_EXHAUSTED, limit)
        if first.size_bytes <= 0:
            raise InputError("the file is empty")
        if sha256 in self.under_way:
            raise RefusalError(StatusCode.ABORTED, "another call is uploading this file")
        self.under_way.add(sha256)
        try:
            async with self._places:
                await self._receive(first, pieces)
        finally:
            self.under_way.remove(sha256)

    async def _receive(
        self, first: pb.UploadRequest, rest: AsyncIterator[pb.UploadRequest]
    ) -> None:
        sha256, offset = first.sha256, first.offset_bytes
        so_far = await in_thread(self.progress, sha256)
        if so_far.stored:
            return
        if offset not in (0, so_far.received_bytes):
            raise RefusalError(
                StatusCode.ABORTED, f"the upload goes on from {so_far.received_bytes}"
            )
        parts, content = [_part(sha256, n) for n in range(offset // PART_BYTES)], hashlib.sha256()
        for key in parts:
            await in_thread(lambda key: content.update(self._bucket.read(key)), key)

        def store(key: str, part: bytes) -> None:
            content.update(part)
            self._bucket.write(key, part)

        async for part in _in_parts(first, rest):
            parts.append(_part(sha256, len(parts)))
            await in_thread(store, parts[-1], part)
        if is_right := content.hexdigest() == sha256:
            await in_thread(self._bucket.join, parts, keys.VIDEOS + sha256, sha256)
        await in_thread(self._bucket.delete, parts)
        if not is_right:
            raise RefusalError(StatusCode.DATA_LOSS, "the content does not match its SHA-256")


async def _in_parts(
    first: pb.UploadRequest, rest: AsyncIterator[pb.UploadRequest]
) -> AsyncIterator[bytes]:
    left, held, piece = first.size_bytes - first.offset_bytes, bytearray(), first
    while True:
        held += piece.data
        if len(held) > left:
            raise InputError("the file is longer than its stated size")
        while held and len(held) >= min(left, PART_BYTES):
            yield (part := bytes(held[:PART_BYTES]))
            del held[:PART_BYTES]
            left -= len(part)
        if not left:
            return
        if (following := await anext(rest, None)) is None:
            raise RefusalError(StatusCode.ABORTED, "the upload ended before the file did")
        piece = following


def _folder(sha256: str) -> str:
    return f"{keys.UPLOADS}{sha256}/"


def _part(sha256: str, number: int) -> str:
    return f"{_folder(sha256)}{number:05}"
