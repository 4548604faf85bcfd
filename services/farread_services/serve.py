"""`farread serve`: one service, until it gets SIGTERM or SIGINT."""

import asyncio
import signal
from concurrent.futures import ThreadPoolExecutor
from typing import Literal

import prometheus_client

from farread.errors import InputError, ServiceError
from farread_services.config import Config, read_config
from farread_services.gateway.main import run_gateway
from farread_services.logs import log, log_as_json
from farread_services.orders import NAMES, Service
from farread_services.rpc import Server
from farread_services.threads import first_of
from farread_services.workers.main import run_worker

FIRST_PORT = 50051
THREADS = 48
"""They mostly wait for the store."""


def serve(service: Literal["gateway"] | Service, listen: str = "", metrics: str = "") -> None:
    config = read_config()
    log_as_json(service, config)
    if metrics:
        host, _, port = metrics.rpartition(":")
        try:
            prometheus_client.start_http_server(int(port), host.strip("[]") or "127.0.0.1")
        except (OSError, ValueError, OverflowError) as error:
            raise InputError(f"{metrics}: can't serve metrics there ({error})") from error
    listen = listen or f":{FIRST_PORT + NAMES.index(service)}"
    try:
        asyncio.run(_serve(service, f"127.0.0.1{listen}" if listen[0] == ":" else listen, config))
    except* ServiceError as errors:
        raise first_of(errors) from None
    log.info("stopped")


async def _serve(service: Literal["gateway"] | Service, listen: str, config: Config) -> None:
    loop, closing = asyncio.get_running_loop(), asyncio.Event()
    loop.set_default_executor(ThreadPoolExecutor(THREADS))
    for number in (signal.SIGTERM, signal.SIGINT):
        loop.add_signal_handler(number, closing.set)
    server = Server(service, listen, config)
    if service == "gateway":
        await run_gateway(server, config, closing)
    else:
        await run_worker(service, server, config, closing)
