"""Driving one job to its end. It keeps no state that the bucket lacks, so it can start anew."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import ParamSpec, TypeVar

from farread.errors import InputError
from farread.run import tasks
from farread.run.job import Job
from farread.run.plan import Goal, check_learnable
from farread.run.teacher import Teacher
from farread.video.clips import Stretch
from farread_services.bucket import Bucket, StoreError
from farread_services.footage import Video
from farread_services.gateway.dispatch import Dispatcher
from farread_services.gateway.records import Record, Records, Request, SetAside, Tally
from farread_services.gateway.workspace import Workspace
from farread_services.orders import Answer, Fingerprint, HandOver, Order, Work, service_for
from farread_services.threads import first_of, in_thread

P = ParamSpec("P")
T = TypeVar("T")

MAX_CHAINS = 512
"""How many of a job's clips are under way at once, and so how many workers one job can use."""


class Driver:
    def __init__(
        self,
        record: Record,
        bucket: Bucket,
        dispatcher: Dispatcher,
        teachers: Mapping[str, Teacher],
    ) -> None:
        self.paused = ""
        self._record, self._dispatcher, self._teachers = record, dispatcher, teachers
        self._records, self._space = Records(bucket), Workspace(bucket, record.id)

    async def run(self) -> None:
        """Raises `InputError` if the job can't be done."""
        record, space = self._record, self._space
        request = await self._fingerprinted(await self._call(self._records.read_request, record.id))
        record.run_bytes = await self._call(space.take_stock)
        known = tuple(video for video in request.videos if all(b.sha256 for b in video.blobs))
        request = replace(request, videos=known)
        await self._call(space.furnish, request, self._teachers)
        record.run_bytes += sum(space.artifacts.written.values())
        job = await self._reach("crops", request)
        await self._call(check_learnable, job, space.artifacts)
        if not request.label_only:
            await self._call(space.note_training, job)
            job = await self._reach("student", request)
            # A clip that a later round set aside may have changed which ones were learnt.
            await self._call(check_learnable, job, space.artifacts)
            await self._call(space.note_training, job)
            await self._hand_over()
        record.run_bytes = await self._call(space.take_stock)

    async def _fingerprinted(self, request: Request) -> Request:
        """Objects of the user's are read through once, to know them by their content."""
        videos, aside = list(request.videos), {one.video for one in self._record.set_aside}
        todo = [n for n, v in enumerate(videos) if not v.blobs[0].sha256 and v.name not in aside]
        if not todo:
            return request
        self._record.stages = [tally := Tally(Fingerprint.title, "fusion", 0, len(todo))]

        async def fingerprint(number: int) -> None:
            video = videos[number]
            answer = await self._do(Fingerprint(video.blobs[0]), tally)
            if answer.outcome == "done":
                videos[number] = replace(
                    video, blobs=(replace(video.blobs[0], sha256=answer.text),)
                )
            else:
                self._record.set_aside.append(SetAside(video.name, None, answer.text))

        await _for_each(todo, fingerprint)
        request = replace(request, videos=tuple(videos))
        await self._call(self._records.write_request, self._record.id, request)
        return request

    async def _reach(self, goal: Goal, request: Request) -> Job:
        """Plans again after each phase, since a clip that was set aside changes what follows."""
        while True:
            await self._call(self._records.write, self._record)
            job = await self._call(self._space.write_job, request, self._record.set_aside)
            self._record.stages, phase = await self._call(self._space.next_phase, job, goal)
            if phase is None:
                return job
            await _for_each(zip(*phase, strict=True), partial(self._do_chain, request.videos))

    async def _do_chain(self, videos: Sequence[Video], chain: Sequence[tasks.Task]) -> None:
        for task, tally in zip(chain, self._record.stages[-len(chain) :], strict=True):
            if (key := task.key) not in self._space.done:
                answer = await self._do(task, tally)
                if answer.outcome == "failed":
                    self._set_aside(videos, task, f"{task.title}: {answer.text}")
                    return
                self._space.done.add(key)

    def _set_aside(self, videos: Sequence[Video], task: tasks.Task, reason: str) -> None:
        clip: Stretch | None = None
        if isinstance(task, tasks.IndexTask):
            recording = task.recording
        elif isinstance(task, tasks.LinkTask):
            recording = task.after
        elif isinstance(task, tasks.JoinTask) and task.tracks:
            recording = task.tracks[0].stretch.recording
        elif isinstance(task, tasks.ClipTask):
            recording = (clip := task.stretch).recording
        else:
            raise InputError(reason)
        names = (video.name for video in videos if video.recording == recording)
        self._record.set_aside += [SetAside(name, clip, reason) for name in names]

    async def _hand_over(self) -> None:
        self._record.stages.append(tally := Tally(HandOver.title, service_for(HandOver()), 0, 1))
        if (answer := await self._do(HandOver(), tally)).outcome == "failed":
            raise InputError(f"{HandOver.title}: {answer.text}")
        verdict = await self._call(self._space.verdict)
        self._record.verdict, self._record.verdict_reason = verdict.outcome, verdict.reason

    async def _do(self, work: Work, tally: Tally) -> Answer:
        answer = await self._dispatcher.do(Order(self._record.id, work))
        tally.done += answer.outcome == "done"
        tally.failed += answer.outcome == "failed"
        self._record.run_bytes += answer.stored_bytes
        return answer

    async def _call(self, step: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        """Waits for a store that is full or away."""
        while True:
            try:
                result = await in_thread(step, *args, **kwargs)
            except StoreError as error:
                self.paused = str(error)
                await asyncio.sleep(1)
            else:
                self.paused = ""
                return result


async def _for_each(items: Iterable[T], do: Callable[[T], Awaitable[None]]) -> None:
    """`MAX_CHAINS` at a time. An `InputError` stops the rest."""
    remaining = iter(items)

    async def take_turns() -> None:
        for item in remaining:
            await do(item)
            await asyncio.sleep(0)  # a long row of finished work must not hold up the gateway

    try:
        async with asyncio.TaskGroup() as group:
            for _ in range(MAX_CHAINS):
                group.create_task(take_turns())
    except* InputError as errors:
        raise first_of(errors) from None
