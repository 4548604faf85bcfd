"""Each worker's own gRPC API, which runs its stage on request, and the models that it loads."""

import asyncio
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar

import grpc

from farread.detection import Look
from farread.errors import InputError
from farread.fusion import fuse_clip
from farread.geometry.kernels import tightened
from farread.geometry.quads import is_inside, stack
from farread.models.engines.protocol import ON_VIDEO
from farread.models.families import open_detector
from farread.models.reader import OnnxReader
from farread.models.settings import STOCK
from farread.recipe import Labelling, Tracking, parse_recipe
from farread.run.store import digest
from farread.run.worker import Keep
from farread.sampling.crops import Crop
from farread.sampling.scenes import Scene
from farread.tracking.joining import join_tracks
from farread.tracking.protocols import Seed
from farread.tracking.seeds import check_seed
from farread.tracking.trackers import Trackers
from farread.tracking.tracks import tracks_of
from farread.training.teaching import Course, check_trainable, train_detector
from farread.v1 import stages_pb2 as pb
from farread.v1 import stages_pb2_grpc as stubs
from farread.video.clips import Clip
from farread.video.frames import Frames
from farread_services.config import Config
from farread_services.orders import Service
from farread_services.rpc import Context
from farread_services.threads import in_thread
from farread_services.workers import messages

MAX_FUSED_FRAMES = 10_000

Request = TypeVar("Request")
Response = TypeVar("Response")


class _Api:
    def __init__(self, config: Config, keep: Keep) -> None:
        self._config, self._keep = config, keep
        self._turn = asyncio.Lock()

    def load(self) -> None:
        """Load the models that its calls and its queue need."""

    async def _run(self, stage: Callable[[Request], Response], request: Request) -> Response:
        """One call at a time, which bounds the memory."""
        async with self._turn:
            return await in_thread(stage, request)


class Detection(_Api, stubs.DetectionServiceServicer):
    def load(self) -> None:
        teachers, keep = self._config.load_teachers(), self._keep.teacher
        for pair in (teacher.pair for teacher in teachers.values()):
            keep(digest(pair.detector), partial(open_detector, pair.detector, ON_VIDEO))
            keep(digest(pair.reader), partial(OnnxReader, pair.reader, ON_VIDEO))
        self._spotter = teachers[""].pair.spotter()

    async def Detect(self, request: pb.DetectRequest, context: Context) -> pb.DetectResponse:
        return await self._run(self._detect, request)

    def _detect(self, request: pb.DetectRequest) -> pb.DetectResponse:
        min_score = request.min_score if request.HasField("min_score") else STOCK.min_score
        found = self._spotter(messages.picture_from(request.picture), min_score=min_score)
        return pb.DetectResponse(detections=map(messages.detection_message, found))


class Points(_Api, stubs.PointsServiceServicer):
    def load(self) -> None:
        if self._config.allow_cotracker:
            Trackers(Tracking(points="cotracker")).check()

    async def Track(self, request: pb.TrackRequest, context: Context) -> pb.TrackResponse:
        return await self._run(self._track, request)

    def _track(self, request: pb.TrackRequest) -> pb.TrackResponse:
        frames = messages.frames_from(request.video)
        seeds = [Seed(seed.frame, messages.quad_from(seed.quad)) for seed in request.seeds]
        _check_seeds(frames, seeds)
        trails = Trackers(Tracking()).follow(frames, range(frames.index.frame_count), seeds)
        return pb.TrackResponse(tracks=map(messages.track_message, trails))


class Carrier(_Api, stubs.CarrierServiceServicer):
    def load(self) -> None:
        for crop_calls in (0, 1):
            self._trackers(crop_calls).check()

    async def Carry(self, request: pb.CarryRequest, context: Context) -> pb.CarryResponse:
        return await self._run(self._carry, request)

    def _carry(self, request: pb.CarryRequest) -> pb.CarryResponse:
        frames = messages.frames_from(request.video)
        reach = range(frames.index.frame_count)
        trails = [messages.trail_from(track, len(reach)) for track in request.tracks]
        _check_seeds(frames, [Seed(t.seen_span[0], t.quad_at(t.seen_span[0])) for t in trails])
        carried = self._trackers(request.crop_calls).carry(frames, reach, trails)
        return pb.CarryResponse(tracks=map(messages.track_message, carried))

    def _trackers(self, crop_calls: int) -> Trackers:
        model = self._config.carrier_model
        return Trackers(
            Tracking("default" if crop_calls else "paper", "template", crop_calls, model)
        )


class Fusion(_Api, stubs.FusionServiceServicer):
    async def Fuse(self, request: pb.FuseRequest, context: Context) -> pb.FuseResponse:
        return await self._run(self._fuse, request)

    def _fuse(self, request: pb.FuseRequest) -> pb.FuseResponse:
        count, size = request.frame_count, (request.width, request.height)
        if not (0 < count <= MAX_FUSED_FRAMES and min(size) > 0):
            raise InputError(f"a clip needs a size, and 1 to {MAX_FUSED_FRAMES:,} frames")
        looks = []
        for look in request.looks:
            if not 0 <= look.frame < count:
                raise InputError(f"frame {look.frame} is not one of the clip's {count}")
            found = map(messages.detection_from, look.detections)
            tight = tuple(replace(one, quad=tightened(one.quad)) for one in found)
            looks.append(Look(look.frame, size, tight))
        clip, trails = (
            Clip(0, count, 0, count),
            (messages.trail_from(t, count) for t in request.tracks),
        )
        tracks = tracks_of(trails, looks, Labelling())
        (joined,) = join_tracks([clip], [tracks])
        frames = fuse_clip(clip, looks, list(zip(joined.identities, tracks, strict=True)))
        return pb.FuseResponse(frames=map(messages.labels_message, frames))


class Training(_Api, stubs.TrainingServiceServicer):
    def load(self) -> None:
        self._teacher = self._config.load_teachers()[""].pair.detector
        check_trainable(self._teacher, "the teacher")

    async def Train(self, request: pb.TrainRequest, context: Context) -> pb.TrainResponse:
        return await self._run(self._train, request)

    def _train(self, request: pb.TrainRequest) -> pb.TrainResponse:
        settings, scenes = parse_recipe(request.recipe).training, []
        for example in request.examples:
            crop = Crop.of(messages.picture_from(example.picture))
            ignored = stack(map(messages.quad_from, example.labels.ignored))
            scenes.append(Scene("", 0, messages.labels_from(example.labels.labels), ignored, crop))
        if not any(is_inside(one.quad, *s.crop.size) for s in scenes for one in s.labels):
            raise InputError("no example has a label inside its picture")
        trained = train_detector(Course(self._teacher, scenes, [], settings))
        return pb.TrainResponse(detector=trained.detector, losses=trained.losses)


def _check_seeds(frames: Frames, seeds: list[Seed]) -> None:
    for number, seed in sorted(enumerate(seeds), key=lambda pair: pair[1].frame_index):
        if not 0 <= seed.frame_index < (count := frames.index.frame_count):
            raise InputError(f"seed {number} is not in one of the video's {count} frames")
        check_seed(seed.quad, frames.at(seed.frame_index), f"seed {number}")


APIS: dict[Service, tuple[type[_Api], Callable[[Any, grpc.aio.Server], None]]] = {
    "detection": (Detection, stubs.add_DetectionServiceServicer_to_server),
    "points": (Points, stubs.add_PointsServiceServicer_to_server),
    "carrier": (Carrier, stubs.add_CarrierServiceServicer_to_server),
    "fusion": (Fusion, stubs.add_FusionServiceServicer_to_server),
    "training": (Training, stubs.add_TrainingServiceServicer_to_server),
}
