"""A worker process: load the models, then take orders and calls."""

import asyncio

from farread.run.worker import Keep
from farread_services.config import Config
from farread_services.orders import Service
from farread_services.rpc import Server
from farread_services.threads import in_thread
from farread_services.workers.apis import APIS
from farread_services.workers.consumer import Consumer
from farread_services.workers.doing import Doer


async def run_worker(
    service: Service, server: Server, config: Config, closing: asyncio.Event
) -> None:
    keep, (kind, register) = Keep(), APIS[service]
    register(api := kind(config, keep), server.grpc)
    async with server.running():
        await in_thread(api.load)
        doer = Doer(config, keep)
        waits = [
            asyncio.create_task(one) for one in (in_thread(doer.wait_for_store), closing.wait())
        ]
        await asyncio.wait(waits, return_when=asyncio.FIRST_COMPLETED)
        if not closing.is_set():
            await waits[0]
            await server.set_ready()
            await Consumer(service, config, doer, closing).run()
