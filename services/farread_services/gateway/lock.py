"""One gateway at a time drives the jobs. Another waits until that one has gone."""

import asyncio
import uuid

from coredis import PureToken, Redis

from farread.errors import ServiceError
from farread_services.queues import GATEWAY_LOCK


class GatewayLock:
    def __init__(self, seconds: float) -> None:
        self.held = asyncio.Event()
        self._id, self._milliseconds = uuid.uuid4().hex, round(1000 * max(seconds, 2))

    async def keep(self, redis: "Redis[str]") -> None:
        """Take it if it is free, and renew it if it is ours."""
        holder = await redis.set(
            GATEWAY_LOCK, self._id, condition=PureToken.NX, px=self._milliseconds, get=True
        )
        if holder in (None, self._id):
            await redis.pexpire(GATEWAY_LOCK, self._milliseconds)
            self.held.set()
        elif self.held.is_set():
            raise ServiceError("another gateway has taken over")

    async def release(self, redis: "Redis[str]") -> None:
        if await redis.get(GATEWAY_LOCK) == self._id:
            await redis.delete([GATEWAY_LOCK])
