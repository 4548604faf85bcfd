"""`GatewayService`. protos/farread/v1/gateway.proto says what each call promises."""

import asyncio
import itertools
import re
from collections.abc import AsyncIterator, Coroutine, Iterator
from typing import Any, TypeVar

from grpc import StatusCode

from farread.errors import InputError
from farread.run.folder import ARTIFACTS, RUN_FILE
from farread.run.tasks import CHECKPOINTS
from farread.v1 import gateway_pb2 as pb
from farread.v1.gateway_pb2_grpc import GatewayServiceServicer
from farread_services import keys
from farread_services.bucket import Bucket
from farread_services.gateway.jobs import Jobs
from farread_services.gateway.status import Status
from farread_services.gateway.uploads import Uploads
from farread_services.gateway.workspace import run_files
from farread_services.rpc import Context, RefusalError
from farread_services.threads import in_thread

T = TypeVar("T")

PAGE_SIZE, MAX_PAGE_SIZE = 50, 500
FILES_A_MESSAGE = 1000
PIECE_BYTES = 2 * 2**20
WATCH_SECONDS = 0.2


class Gateway(GatewayServiceServicer):
    """Its parts are given once the gateway is ready, which is before any call reaches it."""

    bucket: Bucket
    uploads: Uploads
    jobs: Jobs
    status: Status

    async def GetUpload(
        self, request: pb.GetUploadRequest, context: Context
    ) -> pb.GetUploadResponse:
        return await in_thread(self.uploads.progress, request.sha256)

    async def Upload(
        self, request_iterator: AsyncIterator[pb.UploadRequest], context: Context
    ) -> pb.UploadResponse:
        await self.uploads.receive(aiter(request_iterator))
        return pb.UploadResponse()

    async def SubmitJob(
        self, request: pb.SubmitJobRequest, context: Context
    ) -> pb.SubmitJobResponse:
        return pb.SubmitJobResponse(job=self.status.of(await _whole(self.jobs.submit(request))))

    async def GetJob(self, request: pb.GetJobRequest, context: Context) -> pb.GetJobResponse:
        return pb.GetJobResponse(job=self.status.of(self.jobs.find(request.job_id)))

    async def ListJobs(self, request: pb.ListJobsRequest, context: Context) -> pb.ListJobsResponse:
        token = request.page_token
        if request.page_size < 0 or not re.fullmatch(r"[0-9]{0,20}", token):
            raise InputError("the page size or the page token is not valid")
        size = min(request.page_size or PAGE_SIZE, MAX_PAGE_SIZE)
        older = (r for r in self.jobs.records.values() if not token or r.created_ns < int(token))
        records = sorted(older, key=lambda record: -record.created_ns)
        jobs = [self.status.of(record) for record in records[:size]]
        for job in jobs:
            del job.set_aside[:]  # which keeps a page within gRPC's size limit
        token = str(records[size - 1].created_ns) if records[size:] else ""
        return pb.ListJobsResponse(jobs=jobs, next_page_token=token)

    async def WatchJob(
        self, request: pb.WatchJobRequest, context: Context
    ) -> AsyncIterator[pb.WatchJobResponse]:
        last = None
        while last is None or last.state in (pb.JOB_STATE_RUNNING, pb.JOB_STATE_PAUSED):
            await asyncio.sleep(0 if last is None else WATCH_SECONDS)
            if (job := self.status.of(self.jobs.find(request.job_id))) != last:
                yield pb.WatchJobResponse(job=(last := job))

    async def CancelJob(
        self, request: pb.CancelJobRequest, context: Context
    ) -> pb.CancelJobResponse:
        return pb.CancelJobResponse(
            job=self.status.of(await _whole(self.jobs.cancel(request.job_id)))
        )

    async def RetryJob(self, request: pb.RetryJobRequest, context: Context) -> pb.RetryJobResponse:
        return pb.RetryJobResponse(
            job=self.status.of(await _whole(self.jobs.retry(request.job_id)))
        )

    async def DeleteJob(
        self, request: pb.DeleteJobRequest, context: Context
    ) -> pb.DeleteJobResponse:
        await _whole(self.jobs.delete(request.job_id))
        return pb.DeleteJobResponse()

    async def ListCheckpoints(
        self, request: pb.ListCheckpointsRequest, context: Context
    ) -> pb.ListCheckpointsResponse:
        files = self._files(request.job_id, f"{ARTIFACTS}/{CHECKPOINTS}/")
        return pb.ListCheckpointsResponse(files=await in_thread(list, files))

    async def ListFiles(
        self, request: pb.ListFilesRequest, context: Context
    ) -> AsyncIterator[pb.ListFilesResponse]:
        files = self._files(request.job_id, "")
        while batch := await in_thread(list, itertools.islice(files, FILES_A_MESSAGE)):
            yield pb.ListFilesResponse(files=batch)

    async def Download(
        self, request: pb.DownloadRequest, context: Context
    ) -> AsyncIterator[pb.DownloadResponse]:
        key = keys.run_folder(self.jobs.find(request.job_id).id) + request.name
        blob = await in_thread(self.bucket.find, key) if RUN_FILE.fullmatch(request.name) else None
        if blob is None:
            raise RefusalError(
                StatusCode.NOT_FOUND, f"{request.name[:200]}: the job has no such file"
            )
        sha256 = await in_thread(self.bucket.checksum, blob)
        yield pb.DownloadResponse(sha256=sha256)
        is_known = sha256 == request.known_sha256
        for offset in range(0, 0 if is_known else blob.size, PIECE_BYTES):
            try:
                data = await in_thread(self.bucket.read_range, blob, offset, PIECE_BYTES)
            except FileNotFoundError:
                raise RefusalError(StatusCode.ABORTED, f"{request.name}: it has changed") from None
            yield pb.DownloadResponse(data=data)

    def _files(self, job_id: str, below: str) -> Iterator[pb.File]:
        files = run_files(self.bucket, self.jobs.find(job_id).id, below)
        return (pb.File(name=name, size_bytes=blob.size) for name, blob in files)


async def _whole(change: Coroutine[Any, Any, T]) -> T:
    """A caller that hangs up must not leave a job half changed."""
    return await asyncio.shield(change)
