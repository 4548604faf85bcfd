"""Keeping the queues in step with the orders that jobs wait for.

It only compares what should be in Redis with what is, so a Redis that lost everything refills.
"""

import asyncio
import time
from contextlib import AsyncExitStack, suppress
from typing import cast

import msgspec
from coredis import Redis
from streaq.constants import REDIS_GROUP

from farread_services.config import Config
from farread_services.gateway.lanes import Lane, Ticket
from farread_services.gateway.lock import GatewayLock
from farread_services.orders import SERVICES, Answer, Beat, Order, Service, job_of, service_for
from farread_services.queues import (
    ACTIVE_JOBS,
    BEAT_SECONDS,
    FUNCTION,
    REDIS_ERRORS,
    Queue,
    attempts_key,
    beats_key,
    reconnecting,
)

POLL_SECONDS = 0.05
SILENT_SECONDS = 10
"""A worker whose last beat is older is taken for dead. Clocks must agree better than this."""


class _Result(msgspec.Struct):
    """streaq's record of a finished task. A text in place of the answer is its own error."""

    r: Answer | str


class Dispatcher:
    def __init__(self, config: Config, closing: asyncio.Event) -> None:
        self.lanes = {service: Lane() for service in SERVICES}
        self.active_jobs: set[str] = set()
        self.trouble = ""
        self.lock = GatewayLock(config.lease_seconds / 2)
        self.may_send = False
        """Set once `active_jobs` is whole, so that a restart does not stop running work."""
        self._config, self._closing = config, closing

    async def do(self, order: Order) -> Answer:
        """Waits through any number of deaths, for "done" or "failed"."""
        ticket = Ticket(order, asyncio.get_running_loop().create_future())
        self.lanes[service_for(order.work)].add(ticket)
        return await ticket.answer

    def beats_of(self, job_id: str) -> list[Beat]:
        beats = (beat for lane in self.lanes.values() for beat in lane.beats)
        return [beat for beat in beats if job_of(beat.order_id) == job_id]

    async def run(self) -> None:
        def on_loss() -> None:
            self.trouble = "Redis can't be used"

        await reconnecting(self._keep_in_step, self._closing, on_loss)

    async def _keep_in_step(self) -> None:
        async with AsyncExitStack() as stack:
            queues = {
                service: await stack.enter_async_context(
                    Queue(service, self._config, self._closing)
                )
                for service in SERVICES
            }
            redis, surveyed_at = cast("Redis[str]", queues["fusion"].redis), 0.0
            while not self._closing.is_set():
                if time.monotonic() - surveyed_at > BEAT_SECONDS:
                    await self.lock.keep(redis)
                    await self._survey(redis, queues)
                    surveyed_at, self.trouble = time.monotonic(), ""
                for service, queue in queues.items():
                    await _collect(self.lanes[service], queue)
                await asyncio.sleep(POLL_SECONDS)
            with suppress(*REDIS_ERRORS):
                await self.lock.release(redis)

    async def _survey(self, redis: "Redis[str]", queues: dict[Service, Queue]) -> None:
        if not self.may_send:
            return
        async with redis.pipeline(transaction=True) as pipe:
            pipe.delete([ACTIVE_JOBS])
            pipe.sadd(ACTIVE_JOBS, ["", *self.active_jobs])
            found = {
                s: (pipe.hgetall(beats_key(s)), pipe.xrange(q.stream)) for s, q in queues.items()
            }
        for service, (heard, entries) in found.items():
            beats = {id_: msgspec.json.decode(b, type=Beat) for id_, b in (await heard).items()}
            dead = [id_ for id_, beat in beats.items() if time.time() - beat.time > SILENT_SECONDS]
            self.lanes[service].beats = [beat for id_, beat in beats.items() if id_ not in dead]
            if dead:
                await redis.hdel(beats_key(service), dead)
            for entry in await entries:
                if job_of(order_id := str(entry.field_values["task_id"])) not in self.active_jobs:
                    await _withdraw(queues[service], order_id, str(entry.identifier))


async def _collect(lane: Lane, queue: Queue) -> None:
    """Take the answers that have come, and send each admitted order that Redis does not hold."""
    lane.admit()
    if not lane.sent:
        return
    async with queue.redis.pipeline(transaction=True) as pipe:
        asked = {
            key: (pipe.exists([queue.task_key + key]), pipe.getdel(queue.results_key + key))
            for key in lane.sent
        }
    held = set()
    for key, (is_queued, result) in asked.items():
        answer = msgspec.json.decode(raw, type=_Result).r if (raw := await result) else ""
        if isinstance(answer, Answer) and answer.outcome != "again":
            with suppress(asyncio.InvalidStateError):  # it was cancelled meanwhile
                lane.sent[key].answer.set_result(answer)
        elif await is_queued:
            held.add(key)
    lane.admit()
    if missing := {key: ticket.order for key, ticket in lane.sent.items() if key not in held}:
        await queue.redis.sadd(ACTIVE_JOBS, {order.job_id for order in missing.values()})
        tasks = [queue.enqueue_unsafe(FUNCTION, order) for order in missing.values()]
        for task, key in zip(tasks, missing, strict=True):
            task.id = key
        await queue.enqueue_many(tasks)


async def _withdraw(queue: Queue, order_id: str, entry_id: str) -> None:
    async with queue.redis.pipeline(transaction=True) as pipe:
        pipe.xack(queue.stream, REDIS_GROUP, [entry_id])
        pipe.xdel(queue.stream, [entry_id])
        pipe.delete([queue.task_key + order_id, attempts_key(order_id)])
