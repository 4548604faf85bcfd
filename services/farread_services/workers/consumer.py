"""Taking orders from a queue, one at a time, and answering each."""

import asyncio
import threading
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial

import anyio
import msgspec

from farread.errors import InputError
from farread.run import tasks
from farread.stopping import run_until
from farread_services import metrics
from farread_services.config import Config
from farread_services.logs import log
from farread_services.orders import VERSION, Answer, Beat, Order, Service
from farread_services.queues import (
    ACTIVE_JOBS,
    BEAT_SECONDS,
    FUNCTION,
    REDIS_ERRORS,
    Queue,
    beats_key,
    reconnecting,
)
from farread_services.workers.attempts import MAX_ATTEMPTS, Attempts
from farread_services.workers.doing import Doer

REST_AFTER_SECONDS = 10


class Consumer:
    def __init__(
        self, service: Service, config: Config, doer: Doer, closing: asyncio.Event
    ) -> None:
        self._service, self._config, self._doer, self._closing = service, config, doer, closing
        self._id = uuid.uuid4().hex
        # One thread, so that an order starts only after a stopped one has wound up.
        self._thread = ThreadPoolExecutor(1)
        self._doing, self._progress, self._busy_at = ("", ""), 0.0, time.monotonic()

    async def run(self) -> None:
        await reconnecting(self._consume, self._closing)

    async def _consume(self) -> None:
        queue = Queue(self._service, self._config, self._closing)

        @queue.task(name=FUNCTION, max_tries=None, silent=True, ttl=60)
        async def answer(order: object) -> Answer:
            try:
                return await self._answer(queue, msgspec.convert(order, Order))
            except msgspec.ValidationError as error:
                return Answer("failed", f"the worker can't read the order ({error})")

        await queue.consume(beside=partial(self._beat, queue))

    async def _answer(self, queue: Queue, order: Order) -> Answer:
        if self._closing.is_set() or not await queue.redis.sismember(ACTIVE_JOBS, order.job_id):
            return Answer("again")
        attempts, stage = Attempts(queue, order.id), order.work.title
        number, start = await attempts.begin(), time.monotonic()
        about = _about(order) | {"attempt": number}
        if number > MAX_ATTEMPTS:
            answer = Answer("failed", await attempts.cause())
        else:
            metrics.RETRIES.labels(stage).inc(number > 1)
            log.info("started", extra=about)
            answer = await self._attempt(queue, order, attempts)
        about["seconds"] = round(seconds := time.monotonic() - start, 3)
        if answer.outcome == "done":
            log.info("done", extra=about)
            metrics.STAGE_SECONDS.labels(stage).observe(seconds)
            if isinstance(order.work, tasks.ClipTask):
                metrics.FRAMES.labels(stage).inc(order.work.stretch.stop - order.work.stretch.start)
        elif answer.outcome == "failed":
            log.error("given up: %s", answer.text, extra=about)
            metrics.FAILURES.labels(stage).inc()
        if answer.outcome != "again":
            await attempts.forget()
        return answer

    async def _attempt(self, queue: Queue, order: Order, attempts: Attempts) -> Answer:
        stop, loop = threading.Event(), asyncio.get_running_loop()
        work = loop.run_in_executor(self._thread, run_until, stop, partial(self._do, order))
        try:
            while not (await asyncio.wait([work], timeout=BEAT_SECONDS))[0]:
                is_wanted = await self._is_wanted(queue, order, attempts)
                if not is_wanted or self._closing.is_set() or self._doer.is_cut_off:
                    log.info("handed back", extra=_about(order))
                    await (attempts.take_back() if is_wanted else attempts.forget())
                    return Answer("again")
            return work.result()
        except InputError as error:
            return Answer("failed", self._config.redact(str(error)))
        except Exception as error:
            log.exception("failed", extra=_about(order))
            await attempts.note_error(self._config.redact(f"{type(error).__name__}: {error}")[:500])
            return Answer("again")
        finally:
            stop.set()
            work.cancel()

    async def _is_wanted(self, queue: Queue, order: Order, attempts: Attempts) -> bool:
        """While Redis is away, the work goes on."""
        with suppress(*REDIS_ERRORS), anyio.move_on_after(1):
            if isinstance(order.work, tasks.LessonTask):
                await attempts.note_progress(self._progress)
            return await queue.redis.sismember(ACTIVE_JOBS, order.job_id)
        return True

    def _do(self, order: Order) -> Answer:
        self._doing = (order.id, order.work.title)
        try:
            return self._doer.do(order, partial(setattr, self, "_progress"))
        finally:
            self._doing, self._progress, self._busy_at = ("", ""), 0, time.monotonic()

    async def _beat(self, queue: Queue) -> None:
        key = beats_key(self._service)
        try:
            while True:
                beat = Beat(time.time(), VERSION, *self._doing, self._progress, self._doer.paused)
                with suppress(*REDIS_ERRORS):
                    await queue.redis.hset(key, {self._id: msgspec.json.encode(beat)})
                if not beat.order_id and time.monotonic() - self._busy_at > REST_AFTER_SECONDS:
                    self._doer.rest()
                await anyio.sleep(BEAT_SECONDS)
        finally:
            with anyio.move_on_after(1, shield=True), suppress(*REDIS_ERRORS):
                await queue.redis.hdel(key, [self._id])


def _about(order: Order) -> dict[str, object]:
    about: dict[str, object] = {"job": order.job_id, "stage": order.work.title}
    if isinstance(order.work, tasks.ClipTask):
        clip = order.work.stretch
        about["clip"] = f"{clip.recording}:{clip.start}-{clip.stop}"
    return about
