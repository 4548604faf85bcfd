"""`Client`: jobs on a gateway, from Python.

What reads videos and run folders is imported where it is used, so that `status` starts at once.
"""

from collections import deque
from collections.abc import Iterable, Iterator
from os import fspath
from pathlib import Path
from typing import Self

import msgspec

from farread.client.connection import Connection
from farread.errors import InputError
from farread.paths import PathName, PathNames, as_output_folder, as_paths
from farread.recipe import Recipe, deployed_at, find_recipe, with_mask
from farread.v1 import gateway_pb2 as pb

UNFINISHED = (pb.JOB_STATE_RUNNING, pb.JOB_STATE_PAUSED)
LONG_CALL_SECONDS = 1800
"""The deadline for the calls whose work grows with the job."""


class Client:
    """Each argument that is left out comes from the environment, as for the command line.

    Calls outlast a restart of the gateway. A refusal raises `InputError`, and any other failure
    `ServiceError`. Jobs are the `Job` messages of protos/farread/v1/gateway.proto.
    """

    def __init__(
        self,
        server: str | None = None,
        token: str | None = None,
        *,
        ca_file: PathName | None = None,
        allow_cleartext: bool = False,
    ) -> None:
        ca_name = None if ca_file is None else fspath(ca_file)
        self._connection = Connection(server, token, ca_name, allow_cleartext)
        self._stub, self._call = self._connection.stub, self._connection.call

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._connection.channel.close()

    def submit(
        self,
        videos: PathNames = (),
        *,
        holdout: PathNames = (),
        objects: Iterable[str] = (),
        holdout_objects: Iterable[str] = (),
        from_jobs: Iterable[str] = (),
        label_only: bool = False,
        recipe: Recipe | PathName = "default",
        deploy_size: int | None = None,
        mask: PathNames | None = None,
        teacher: str = "",
        request_key: str = "",
        progress: bool = True,
    ) -> pb.Job:
        """Upload `videos` and start a job on them, and on `objects`, which are keys in the bucket.

        A repeat goes on with the upload, and gives the same job while that runs. With a
        `request_key`, it gives the same job for good.
        """
        from farread.client.uploading import upload_all
        from farread.video.masks import find_mask
        from farread.video.sifting import open_footage

        chosen = deployed_at(find_recipe(recipe), deploy_size)
        parts = chosen.labelling.mask if mask is None else find_mask(mask)
        request = pb.SubmitJobRequest(
            request_key=request_key,
            from_jobs=_texts(from_jobs),
            label_only=label_only,
            recipe=msgspec.toml.encode(with_mask(chosen, parts)).decode(),
            teacher=teacher,
        )
        named = open_footage(as_paths(videos), as_paths(holdout), parts)
        for bad in (one for one in named if one.fault):
            request.skipped.add(name=bad.source.path.name, reason=bad.fault)
        if good := [one for one in named if not one.fault]:
            request.videos.extend(upload_all(self._connection, good, progress))
        for keys, held_out in ((objects, False), (holdout_objects, True)):
            request.videos.extend(pb.Video(object_key=k, held_out=held_out) for k in _texts(keys))
        return self._call(self._stub.SubmitJob, request, LONG_CALL_SECONDS).job

    def get(self, job_id: str) -> pb.Job:
        return self._call(self._stub.GetJob, pb.GetJobRequest(job_id=job_id)).job

    def jobs(self) -> Iterator[pb.Job]:
        """All of them, the newest first."""
        page = None
        while page is None or page.next_page_token:
            request = pb.ListJobsRequest(page_token=page.next_page_token if page else "")
            yield from (page := self._call(self._stub.ListJobs, request)).jobs

    def watch(self, job_id: str) -> Iterator[pb.Job]:
        """The job now and at each change, until it has ended."""
        changes = self._connection.stream(self._stub.WatchJob, pb.WatchJobRequest(job_id=job_id))
        return (change.job for change in changes)

    def wait(self, job_id: str) -> pb.Job:
        """The job once it has ended, whether well or not."""
        return deque(self.watch(job_id), 1)[0]

    def cancel(self, job_id: str) -> pb.Job:
        return self._call(self._stub.CancelJob, pb.CancelJobRequest(job_id=job_id)).job

    def retry(self, job_id: str) -> pb.Job:
        """Go on with a job that was cancelled, failed or set clips aside."""
        return self._call(self._stub.RetryJob, pb.RetryJobRequest(job_id=job_id)).job

    def delete(self, job_id: str) -> None:
        """Stop the job, and remove its results, and the uploads that no other job uses."""
        self._call(self._stub.DeleteJob, pb.DeleteJobRequest(job_id=job_id), LONG_CALL_SECONDS)

    def checkpoints(self, job_id: str) -> list[pb.File]:
        request = pb.ListCheckpointsRequest(job_id=job_id)
        return list(self._call(self._stub.ListCheckpoints, request).files)

    def download(self, job_id: str, file: pb.File | str, path: PathName) -> None:
        """Write one file of the job's run folder, such as a checkpoint, to `path`."""
        from farread.client import pulling

        name = file if isinstance(file, str) else file.name
        pulling.download(self._connection, job_id, name, Path(path), replace=True)

    def pull(self, job_id: str, out: PathName, *, progress: bool = True) -> pb.Job:
        """Make `out` an ordinary run folder, without the videos. The job must have ended."""
        from farread.client import pulling

        if (job := self.get(job_id)).state in UNFINISHED:
            raise InputError(
                f"{job_id}: the job has not ended; `farread status {job_id} --wait` waits"
            )
        pulling.pull(self._connection, job_id, as_output_folder(out), progress)
        return job


def _texts(texts: Iterable[str]) -> list[str]:
    return [texts] if isinstance(texts, str) else list(texts)
