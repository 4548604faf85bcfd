"""The gateway process: wait for Redis and the store, take up the jobs, then serve."""

import asyncio
import time
from contextlib import suppress

from farread.v1.gateway_pb2_grpc import add_GatewayServiceServicer_to_server
from farread_services.bucket import Bucket, StoreError
from farread_services.config import Config
from farread_services.gateway.api import Gateway
from farread_services.gateway.dispatch import Dispatcher
from farread_services.gateway.jobs import Jobs
from farread_services.gateway.status import Status
from farread_services.gateway.uploads import Uploads
from farread_services.logs import log
from farread_services.rpc import Server
from farread_services.threads import in_thread

TIDY_SECONDS = 3600


async def run_gateway(server: Server, config: Config, closing: asyncio.Event) -> None:
    api, dispatcher = Gateway(), Dispatcher(config, closing)
    add_GatewayServiceServicer_to_server(api, server.grpc)
    async with server.running():
        api.bucket = bucket = Bucket(config)
        api.uploads = Uploads(bucket, config.max_upload_bytes)
        api.jobs = Jobs(config, bucket, dispatcher, await in_thread(config.load_teachers))
        api.status = Status(api.jobs, dispatcher)
        async with asyncio.TaskGroup() as group:
            serving = group.create_task(_serve(api, dispatcher, server, config))
            await dispatcher.run()
            serving.cancel()
    await api.jobs.close()


async def _serve(api: Gateway, dispatcher: Dispatcher, server: Server, config: Config) -> None:
    await dispatcher.lock.held.wait()
    while not dispatcher.may_send:
        try:
            await in_thread(api.bucket.create)
            await api.jobs.resume()
            dispatcher.may_send = True
        except StoreError as error:
            log.warning("%s", error)
            await asyncio.sleep(1)
    await server.set_ready()
    tidied_at = time.monotonic()
    while True:
        api.status.update_metrics()
        if time.monotonic() - tidied_at > min(config.abandon_seconds, TIDY_SECONDS):
            with suppress(StoreError):
                await api.jobs.tidy(api.uploads.under_way)
            tidied_at = time.monotonic()
        await asyncio.sleep(1)
