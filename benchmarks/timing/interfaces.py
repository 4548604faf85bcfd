"""The same features through the command line, Python and gRPC. Each call gives its seconds."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import cv2
import grpc
from stacks import WORKERS, fresh_stack

import farread
from farread.client.jobs import Client
from farread.formats.icdar import read_icdar
from farread.v1 import gateway_pb2, stages_pb2, stages_pb2_grpc
from farread.video.decode import decode
from farread.video.sources import Source
from farread_services.stack.processes import Stack
from farread_services.stack.settings import address_variable
from timing.meters import command_line, seconds


class CommandLine:
    def __init__(self, teacher: Path) -> None:
        self._teacher = teacher

    def label(self, video: Path, out: Path, recipe: Path | str = "default") -> float:
        return self._start("label", video, out, recipe)

    def learn(self, video: Path, out: Path, recipe: Path) -> float:
        return self._start("learn", video, out, recipe)

    def detect(self, video: Path, out: Path) -> float:
        return command_line("detect", video, "--out", out, "--model", self._teacher).seconds

    def track(self, video: Path, seeds: Path, out: Path) -> float:
        return command_line("track", video, "--seeds", seeds, "--out", out).seconds

    def _start(self, verb: str, video: Path, out: Path, recipe: Path | str) -> float:
        options = "--out", out, "--teacher", self._teacher, "--recipe", recipe
        return command_line(verb, video, *options).seconds


class Python:
    def __init__(self, teacher: Path) -> None:
        self._teacher = teacher

    def label(self, video: Path, out: Path) -> float:
        return seconds(farread.label, video, out, teacher=self._teacher)

    def learn(self, video: Path, out: Path, recipe: Path) -> float:
        return seconds(farread.learn, video, out, teacher=self._teacher, recipe=recipe)

    def detect(self, video: Path, out: Path) -> float:
        return seconds(farread.detect, video, out, model=self._teacher)

    def track(self, video: Path, seeds: Path, out: Path) -> float:
        return seconds(farread.track, video, seeds, out)


class Grpc:
    """On a stack that is up already, with one of each service. Jobs include upload and pull."""

    def __init__(self, stack: Stack, client: Client) -> None:
        self._client, self.env = client, os.environ | stack.settings
        self._metadata = [("authorization", f"Bearer {stack.settings['FARREAD_TOKEN']}")]

    def label(self, video: Path, out: Path) -> float:
        return seconds(self._job, video, out, label_only=True)

    def learn(self, video: Path, out: Path, recipe: Path) -> float:
        return seconds(self._job, video, out, recipe=recipe)

    def detect(self, video: Path, out: Path) -> float:
        """A call for each frame, one after the other."""

        def call_for_each(stub: Any) -> None:
            for frame in decode(Source(video)):
                picture = cv2.imencode(".bmp", frame.pixels())[1].tobytes()
                stub.Detect(stages_pb2.DetectRequest(picture=picture), metadata=self._metadata)

        with self._channel("detection") as channel:
            return seconds(call_for_each, stages_pb2_grpc.DetectionServiceStub(channel))

    def track(self, video: Path, seeds: Path, out: Path) -> float:
        request = stages_pb2.TrackRequest(video=video.read_bytes())
        for index, boxes in read_icdar(seeds).items():
            for box in boxes:
                request.seeds.add(frame=index, quad=stages_pb2.Quad(xy=box.quad.ravel().tolist()))
        with self._channel("points") as channel:
            stub = stages_pb2_grpc.PointsServiceStub(channel)
            return seconds(stub.Track, request, metadata=self._metadata)

    def _job(self, video: Path, out: Path, **options: Any) -> None:
        job = self._client.wait(self._client.submit(video, **options).id)
        if job.state != gateway_pb2.JOB_STATE_SUCCEEDED:
            raise RuntimeError(job.reason)
        self._client.pull(job.id, out)

    def _channel(self, service: str) -> grpc.Channel:
        return grpc.insecure_channel(
            self.env[address_variable(service)], [("grpc.enable_http_proxy", 0)]
        )


Interface = CommandLine | Python | Grpc
INTERFACES = ("CLI", "Python", "gRPC")


@contextmanager
def services(teacher: Path) -> Iterator[Grpc]:
    with fresh_stack({"FARREAD_TEACHER": str(teacher)}) as (stack, client):
        for name in WORKERS:
            stack.start(name)
        stack.wait_until_ready(WORKERS)
        yield Grpc(stack, client)


@contextmanager
def opened(name: str, teacher: Path) -> Iterator[Interface]:
    if name == "gRPC":
        with services(teacher) as interface:
            yield interface
    else:
        yield CommandLine(teacher) if name == "CLI" else Python(teacher)
