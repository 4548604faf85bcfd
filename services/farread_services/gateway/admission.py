"""From a `SubmitJobRequest` to a `Request`, or to a refusal."""

import itertools
import re
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import PurePosixPath

from grpc import StatusCode
from msgspec import structs

from farread.errors import InputError
from farread.recipe import Recipe, Tracking, parse_recipe
from farread.run.job import Skipped
from farread.run.teacher import Teacher
from farread.v1 import gateway_pb2 as pb
from farread.video.decode import check_decodes
from farread.video.sources import VIDEO_SUFFIXES
from farread_services import keys
from farread_services.bucket import Blob, Bucket
from farread_services.config import Config
from farread_services.footage import Video
from farread_services.gateway.records import Request
from farread_services.gateway.uploads import check_sha256
from farread_services.rpc import RefusalError

MAX_FILES = 200_000
MAX_NAME_BYTES = 1024
PROBED_VIDEOS = 64
"""A job is refused if so many of its videos are all bad. Otherwise bad ones are set aside later."""


class Admission:
    def __init__(self, config: Config, bucket: Bucket, teachers: Mapping[str, Teacher]) -> None:
        self._config, self._bucket, self._teachers = config, bucket, teachers

    def admit(self, message: pb.SubmitJobRequest, earlier: Mapping[str, Request]) -> Request:
        """`earlier` holds the requests of the message's `from_jobs`."""
        if message.teacher not in self._teachers:
            others = "".join(f", or name {name}" for name in self._teachers if name)
            raise _denied(
                f"{message.teacher}: no such teacher here; leave it out for the default{others}"
            )
        teacher = self._teachers[message.teacher]
        recipe = self._allowed(parse_recipe(message.recipe))
        _check_count(sum(len(video.frames.sha256) or 1 for video in message.videos))
        _check_count(len(message.skipped))
        with ThreadPoolExecutor(8) as pool:
            videos = [video for found in pool.map(self._videos, message.videos) for video in found]
            _check_count(len(videos))
        self._check_some_decode(videos[:PROBED_VIDEOS])
        request = Request(
            (),
            recipe,
            teacher.detector,
            teacher.reader,
            teacher.trained_on,
            tuple(earlier),
            message.label_only,
            tuple(
                Skipped(s.name[:MAX_NAME_BYTES], s.reason[:MAX_NAME_BYTES]) for s in message.skipped
            ),
        )
        if earlier:
            request = _on_top_of(request, earlier, bool(message.teacher))
        request = replace(request, videos=_named_once(videos, earlier))
        request.job().check_holdout()
        return request

    def _check_some_decode(self, videos: Sequence[Video]) -> None:
        faults = []
        for video in videos:
            try:
                check_decodes(video.source(self._bucket))
            except InputError as error:
                faults.append(error)
            else:
                return
        if faults:
            raise faults[0]

    def _allowed(self, recipe: Recipe) -> Recipe:
        tracking, model = recipe.tracking, self._config.carrier_model
        if tracking.points == "cotracker" and not self._config.allow_cotracker:
            raise _denied(
                "CoTracker3 is for non-commercial use, and the operator has not allowed it"
            )
        if tracking.carrier_model not in (Tracking().carrier_model, model):
            raise _denied("the recipe's carrier_model is not the one that the operator allows")
        return structs.replace(recipe, tracking=structs.replace(tracking, carrier_model=model))

    def _videos(self, video: pb.Video) -> list[Video]:
        if video.WhichOneof("content") == "object_key":
            return list(self._users_videos(video))
        _check_name(video.name, "a video's name")
        blobs = tuple(map(self._uploaded, video.frames.sha256 or [video.sha256]))
        return [Video(video.name, blobs, video.HasField("frames"), video.held_out)]

    def _uploaded(self, sha256: str) -> Blob:
        if (blob := self._bucket.find(keys.VIDEOS + check_sha256(sha256))) is None:
            raise RefusalError(StatusCode.FAILED_PRECONDITION, f"{sha256}: not uploaded")
        return Blob(blob.key, blob.size, "", sha256)  # no ETag: the key pins the content

    def _users_videos(self, video: pb.Video) -> Iterator[Video]:
        key = video.object_key
        _check_name(key.removesuffix("/"), "an object's key")
        if key.startswith((keys.JOBS, keys.OWN)):
            raise _denied(f"{key}: {keys.JOBS} and {keys.OWN} are farread's own")
        if key.endswith("/"):
            listed = (blob for blob in self._bucket.list(key) if _is_video(blob.key))
            blobs = list(itertools.islice(listed, MAX_FILES + 1))
        else:
            blobs = list(filter(None, [self._bucket.find(key)]))
        if not blobs:
            raise InputError(f"{key}: the bucket has no such video")
        for blob in blobs:
            name = video.name + blob.key.removeprefix(key) if video.name else blob.key
            _check_name(name, "a video's name")
            yield Video(name, (Blob(blob.key, blob.size, blob.etag),), held_out=video.held_out)


def _on_top_of(request: Request, earlier: Mapping[str, Request], names_teacher: bool) -> Request:
    """The earlier jobs' labels count only under their own teacher and way of labelling."""
    first = next(iter(earlier.values()))
    ways = {(r.detector, r.reader, r.recipe.labelling, r.recipe.tracking) for r in earlier.values()}
    if len(ways) > 1 or (names_teacher and request.detector != first.detector):
        raise InputError("the jobs to train from must share one teacher and one way of labelling")
    labelling, tracking = first.recipe.labelling, first.recipe.tracking
    return replace(
        request,
        recipe=structs.replace(request.recipe, labelling=labelling, tracking=tracking),
        detector=first.detector,
        reader=first.reader,
        trained_on=tuple(sorted({s for one in earlier.values() for s in one.trained_on})),
    )


def _named_once(videos: Sequence[Video], earlier: Mapping[str, Request]) -> tuple[Video, ...]:
    """A video of an earlier job whose name is taken goes into a folder of that job's id."""
    named: dict[str, Video] = {}
    for video in videos:
        first = named.setdefault(video.name, video)
        if first.blobs != video.blobs:
            raise InputError(f"{video.name}: two videos have this name")
        named[video.name] = replace(video, held_out=video.held_out or first.held_out)
    for job_id, request in earlier.items():
        for video in request.videos:
            if named.setdefault(video.name, video).blobs != video.blobs:
                renamed = replace(video, name=f"{job_id}/{video.name}")
                named[renamed.name] = renamed
    if not named:
        raise InputError("a job needs videos, or earlier jobs to train from")
    return tuple(named.values())


def _is_video(key: str) -> bool:
    path = PurePosixPath(key)
    return path.suffix.lower() in VIDEO_SUFFIXES and not path.name.startswith(".")


def _check_name(name: str, what: str) -> None:
    """Names become paths in exports, so none may lead out of a folder."""
    parts = re.split(r"[/\\]", name)
    is_plain = not (
        {"", ".", ".."} & set(parts) or re.search(r"[\x00-\x1f]|\A[A-Za-z]:[/\\]", name)
    )
    if not is_plain or len(name.encode()) > MAX_NAME_BYTES:
        raise InputError(
            f"{name[:200]!r}: {what} must be like day1/front.mp4, not a URL or a full path"
        )


def _check_count(count: int) -> None:
    if count > MAX_FILES:
        raise InputError(f"a job may have at most {MAX_FILES:,} videos and frames")


def _denied(message: str) -> RefusalError:
    return RefusalError(StatusCode.PERMISSION_DENIED, message)
