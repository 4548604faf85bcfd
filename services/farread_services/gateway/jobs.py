"""Every job's life: submitted, driven, cancelled, retried, deleted."""

import asyncio
import secrets
import time
from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace

from grpc import StatusCode

from farread.errors import InputError
from farread.run.store import digest
from farread.run.teacher import Teacher
from farread.v1 import gateway_pb2 as pb
from farread_services.bucket import Bucket, StoreError, StoreFullError
from farread_services.config import Config
from farread_services.gateway.admission import Admission
from farread_services.gateway.dispatch import Dispatcher
from farread_services.gateway.driver import Driver
from farread_services.gateway.records import Record, Records, State
from farread_services.gateway.tidying import Tidier
from farread_services.logs import log
from farread_services.queues import BEAT_SECONDS
from farread_services.rpc import RefusalError
from farread_services.threads import in_thread

MAX_KEY_LETTERS = 256


class Jobs:
    def __init__(
        self,
        config: Config,
        bucket: Bucket,
        dispatcher: Dispatcher,
        teachers: Mapping[str, Teacher],
    ) -> None:
        self.records: dict[str, Record] = {}
        self.drivers: dict[str, Driver] = {}
        self._config, self._bucket, self._dispatcher = config, bucket, dispatcher
        self._teachers, self._stored = teachers, Records(bucket)
        self._admission, self._tidier = Admission(config, bucket, teachers), Tidier(bucket)
        self._tasks: dict[str, asyncio.Task[None]] = {}
        self._turns: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        # Held while a job takes up videos, and while those that no job uses are removed.
        self._videos = asyncio.Lock()

    async def resume(self) -> None:
        ids = await in_thread(self._stored.ids)
        for found in await asyncio.gather(*(in_thread(self._read, job_id) for job_id in ids)):
            if found is not None:
                self.records[found.id] = found
                if found.state in ("running", "deleting"):
                    self._start(found)

    def find(self, job_id: str) -> Record:
        if job_id not in self.records:
            raise RefusalError(StatusCode.NOT_FOUND, f"{job_id[:100]!r}: no such job")
        return self.records[job_id]

    async def submit(self, message: pb.SubmitJobRequest) -> Record:
        if len(key := message.request_key) > MAX_KEY_LETTERS:
            raise InputError(f"a request key has at most {MAX_KEY_LETTERS} letters")
        asked = digest(message.SerializeToString(deterministic=True))
        async with self._videos:
            if (same := self._submitted(key, asked)) is not None:
                return same
            self._check_room()
            for job_id in message.from_jobs:
                if self.find(job_id).state != "succeeded":
                    raise RefusalError(
                        StatusCode.FAILED_PRECONDITION, f"{job_id}: has not succeeded"
                    )
            earlier = {i: await in_thread(self._stored.read_request, i) for i in message.from_jobs}
            request = await in_thread(self._admission.admit, message, earlier)
            job_id = time.strftime("%Y%m%d-%H%M%S-", time.gmtime()) + secrets.token_hex(3)
            size = sum({b.key: b.size for video in request.videos for b in video.blobs}.values())
            record = Record(job_id, time.time_ns(), key, asked, len(request.videos), size)
            await in_thread(self._stored.write_request, job_id, request)
            await in_thread(self._stored.write, record)
            self.records[job_id] = record
            self._start(record)
        log.info("submitted", extra={"job": job_id})
        return record

    async def cancel(self, job_id: str) -> Record:
        async with self._turns[self.find(job_id).id]:
            record = self.find(job_id)
            if record.state not in ("running", "cancelled"):
                raise RefusalError(StatusCode.FAILED_PRECONDITION, f"{job_id}: is not running")
            await self._stop(job_id)
            record.state = "cancelled"
            await self._save_or_keep_trying(record)
        return record

    async def retry(self, job_id: str) -> Record:
        async with self._turns[self.find(job_id).id]:
            record = self.find(job_id)
            if record.state in ("failed", "cancelled") or (
                record.state == "succeeded" and record.set_aside
            ):
                self._check_room()
                await self._stop(job_id)
                fresh = replace(
                    record, state="running", reason="", set_aside=[], verdict="", verdict_reason=""
                )
                await in_thread(self._stored.write, fresh)
                self.records[job_id] = record = fresh
                self._start(record)
        return record

    async def delete(self, job_id: str) -> None:
        async with self._turns[self.find(job_id).id]:
            if (record := self.find(job_id)).state != "deleting":
                await self._stop(job_id)
                record.state = "deleting"
                self._start(record)
            removal = self._tasks[job_id]
        await removal
        self._turns.pop(job_id, None)

    async def tidy(self, under_way: set[str]) -> None:
        """Remove the uploads that no job has come to use."""
        async with self._videos:
            await in_thread(
                self._tidier.remove_abandoned, self._config.abandon_seconds, set(under_way)
            )

    async def close(self) -> None:
        await asyncio.gather(*map(self._stop, list(self._tasks)))

    def _submitted(self, key: str, asked: str) -> Record | None:
        for record in self.records.values():
            if key and record.request_key == key and record.request_digest != asked:
                taken = f"job {record.id} has this request key, and was asked for something else"
                raise RefusalError(StatusCode.ALREADY_EXISTS, taken)
            if record.request_digest == asked and (key or record.state == "running"):
                return record
        return None

    def _check_room(self) -> None:
        if len(self.drivers) >= (most := self._config.max_unfinished_jobs):
            full = f"{most} jobs are unfinished, which is the limit; try again later"
            raise RefusalError(StatusCode.RESOURCE_EXHAUSTED, full)

    def _start(self, record: Record) -> None:
        """Begin whatever the record's state still calls for."""
        if record.state == "running":
            self.drivers[record.id] = Driver(record, self._bucket, self._dispatcher, self._teachers)
            self._dispatcher.active_jobs.add(record.id)
            work = self._drive(record)
        else:
            work = self._remove(record) if record.state == "deleting" else self._save(record)
        self._tasks[record.id] = asyncio.create_task(work)

    async def _stop(self, job_id: str) -> None:
        if (task := self._tasks.pop(job_id, None)) is not None:
            task.cancel()
            await asyncio.wait([task])
        self.drivers.pop(job_id, None)
        self._dispatcher.active_jobs.discard(job_id)

    async def _drive(self, record: Record) -> None:
        state: State = "failed"
        try:
            await self.drivers[record.id].run()
            state, reason = "succeeded", ""
        except InputError as error:
            reason = str(error) + (" (some footage was set aside)" if record.set_aside else "")
        except Exception as error:
            log.exception("the job could not be driven", extra={"job": record.id})
            reason = f"the gateway failed ({type(error).__name__}); its log says why"
        await self._save(replace(record, state=state, reason=reason))
        record.state, record.reason = state, reason
        del self.drivers[record.id], self._tasks[record.id]
        self._dispatcher.active_jobs.discard(record.id)
        log.info(f"{state}: {reason}" if reason else state, extra={"job": record.id})

    async def _save_or_keep_trying(self, record: Record) -> None:
        """A job can be cancelled while the store is full or away."""
        self._start(record)
        await asyncio.wait([self._tasks[record.id]], timeout=5)

    async def _save(self, record: Record) -> None:
        while True:
            with suppress(StoreError):
                return await in_thread(self._stored.write, record)
            await asyncio.sleep(1)

    async def _remove(self, record: Record) -> None:
        while True:
            with suppress(StoreError):
                with suppress(StoreFullError):  # deleting is how room is made
                    await in_thread(self._stored.write, record)
                await asyncio.sleep(3 * BEAT_SECONDS)
                if not self._dispatcher.beats_of(record.id):  # else a worker might still write
                    await in_thread(self._tidier.remove_run_folder, record.id)
                    async with self._videos:
                        await in_thread(self._tidier.remove_videos_and_record, record.id)
                    break
            await asyncio.sleep(BEAT_SECONDS)
        del self.records[record.id], self._tasks[record.id]
        log.info("deleted", extra={"job": record.id})

    def _read(self, job_id: str) -> Record | None:
        try:
            return self._stored.read(job_id)
        except FileNotFoundError:  # its submission was cut short
            return None
        except InputError as error:
            log.error("the job is left as it is: %s", error, extra={"job": job_id})
            return None
