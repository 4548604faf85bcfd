"""Counting an order's attempts in Redis. One counts from its start, so a crash is counted too."""

from farread_services.queues import Queue, attempts_key

MAX_ATTEMPTS = 5
KEPT_SECONDS = 7 * 24 * 3600


class Attempts:
    def __init__(self, queue: Queue, order_id: str) -> None:
        self._redis, self._key = queue.redis, attempts_key(order_id)

    async def begin(self) -> int:
        """Gives this attempt's number, from 1."""
        return await self._count(1)

    async def take_back(self) -> None:
        await self._count(-1)

    async def note_error(self, error: str) -> None:
        await self._redis.hset(self._key, {"error": error})

    async def note_progress(self, share: float) -> None:
        """For work that resumes: getting further than ever shows that it is not stuck."""
        if share > float(await self._redis.hget(self._key, "best") or 0):
            await self._redis.hset(self._key, {"best": share, "count": 1})

    async def cause(self) -> str:
        error = await self._redis.hget(self._key, "error")
        return f"{error or 'the worker died'}, in {MAX_ATTEMPTS} attempts"

    async def forget(self) -> None:
        await self._redis.delete([self._key])

    async def _count(self, change: int) -> int:
        async with self._redis.pipeline(transaction=True) as pipe:
            number = pipe.hincrby(self._key, "count", change)
            pipe.expire(self._key, KEPT_SECONDS)
        return await number
