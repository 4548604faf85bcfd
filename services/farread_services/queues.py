"""The queues: streaq on Redis streams. Redis holds nothing that the bucket can't give again."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine
from contextlib import asynccontextmanager, suppress
from typing import Any

import anyio
import msgspec
import streaq
from coredis.exceptions import RedisError

from farread_services.config import Config
from farread_services.logs import log
from farread_services.orders import VERSION, Service
from farread_services.threads import first_of

FUNCTION = f"order-{VERSION}"
"""What an order is addressed to. A worker of another version leaves it, and it is sent again."""

ACTIVE_JOBS = "farread:active"
"""The set of jobs whose work is wanted. A worker drops that of any other."""

GATEWAY_LOCK = "farread:gateway"

BEAT_SECONDS = 0.5
REDIS_ERRORS = (RedisError, OSError)


def beats_key(service: Service) -> str:
    return f"farread:workers:{service}"


def attempts_key(order_id: str) -> str:
    return f"farread:attempts:{order_id}"


class Queue(streaq.Worker[None]):
    """One service's queue, for one connection's lifetime. It runs one order at a time."""

    def __init__(self, service: Service, config: Config, closing: asyncio.Event) -> None:
        super().__init__(
            config.redis_url,
            redis_kwargs={"connect_timeout": 5, "stream_timeout": config.lease_seconds + 10},
            queue_name=service,
            concurrency=1,
            idle_timeout=config.lease_seconds,
            serializer=msgspec.json.Encoder(enc_hook=str).encode,  # streaq passes exceptions
            deserializer=msgspec.json.decode,
        )
        self.prefetch = 1  # the constructor's least is 2, which would hold back a second order
        self.stream = self.stream_key + self.priorities[0]
        self._closing, self._lease_seconds = closing, config.lease_seconds

    async def consume(self, beside: Callable[[], Coroutine[Any, Any, None]]) -> None:
        """`beside` runs for as long as the connection is open, also while an order winds up."""

        @asynccontextmanager
        async def lifespan() -> AsyncIterator[None]:
            async with anyio.create_task_group() as group:
                group.start_soon(beside)
                yield
                group.cancel_scope.cancel()

        self.lifespan = lifespan()
        await self.run_async()

    async def signal_handler(self, scope: anyio.CancelScope) -> None:
        """Signals belong to the process, which has a gRPC server to stop too."""
        await self._closing.wait()
        scope.cancel()

    async def renew_idle_timeouts(self, scope: anyio.CancelScope) -> None:
        """streaq renews at nine tenths of the lease, too late for a busy machine."""
        with scope:
            while True:
                with anyio.move_on_after(self._lease_seconds / 4):
                    with suppress(*REDIS_ERRORS):
                        await super().renew_idle_timeouts(anyio.CancelScope())
                    await anyio.sleep_forever()


async def reconnecting(
    run: Callable[[], Awaitable[None]],
    closing: asyncio.Event,
    on_loss: Callable[[], None] = lambda: None,
) -> None:
    """Call `run` again whenever it loses Redis."""
    while not closing.is_set():
        try:
            await run()
        except* REDIS_ERRORS as group:
            cause = first_of(group)
            log.warning("Redis can't be used (%s: %s)", type(cause).__name__, cause)
            on_loss()
            await asyncio.sleep(1)
