"""Redis, MinIO and the services, as processes on loopback that keep their data in one folder."""

import json
import os
import signal
import subprocess
import sys
import time
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import grpc
from grpc_health.v1 import health_pb2, health_pb2_grpc

from farread.errors import ServiceError
from farread_services.stack.settings import address_variable, load_settings

STORES = ("redis", "minio")
STOP_SECONDS = 20


class Stack:
    def __init__(self, folder: Path, programs: Path, settings: Mapping[str, str]) -> None:
        """`settings` are more environment variables for the services."""
        self.folder, self._programs = folder.absolute(), programs
        for name in (*STORES, "logs"):
            (self.folder / name).mkdir(0o700, parents=True, exist_ok=True)
        self.settings = load_settings(self.folder / "env") | dict(settings)
        self.processes: dict[str, subprocess.Popen[bytes]] = {}

    def log_of(self, name: str) -> Path:
        return self.folder / "logs" / f"{name}.log"

    def start(self, name: str, python: Sequence[str] = ("-m", "farread")) -> None:
        """`python` is what runs the command line."""
        environment = {**os.environ, "FARREAD_TLS_CERT": "", "FARREAD_TLS_KEY": "", **self.settings}
        if name == "redis":
            command = [str(self._programs / "redis-server"), str(self._redis_file())]
        elif name == "minio":
            address = urlsplit(self.settings["FARREAD_S3_URL"]).netloc
            command = [str(self._programs / "minio"), "server", "--quiet", "--address", address]
            command += ["--certs-dir", str(self.folder / "certs"), str(self.folder / name)]
            environment |= {
                "MINIO_ROOT_USER": self.settings["AWS_ACCESS_KEY_ID"],
                "MINIO_ROOT_PASSWORD": self.settings["AWS_SECRET_ACCESS_KEY"],
                "MINIO_BROWSER": "off",
                "MINIO_UPDATE": "off",
            }
        else:
            listen, metrics = (self.settings[address_variable(name, m)] for m in (False, True))
            command = [
                sys.executable,
                *python,
                "serve",
                name,
                "--listen",
                listen,
                "--metrics",
                metrics,
            ]
        with self.log_of(name).open("ab") as log:
            # A session of its own, so that Ctrl-C reaches only us, and we stop them in order.
            self.processes[name] = subprocess.Popen(  # noqa: S603
                command,
                env=environment,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )

    def wait_until_ready(self, services: Iterable[str]) -> None:
        for service in services:
            while self.health(service) != "SERVING":
                for name in self.ended():
                    last = self.log_of(name).read_text(errors="replace").strip().rpartition("\n")[2]
                    raise ServiceError(f"{name} did not start: {last} (from {self.log_of(name)})")
                time.sleep(0.1)

    def ended(self) -> list[str]:
        return [name for name, process in self.processes.items() if process.poll() is not None]

    def stop(self, *names: str, how: signal.Signals = signal.SIGTERM) -> None:
        processes = [self.processes.pop(name) for name in names]
        for process in processes:
            process.send_signal(how)
        for process in processes:
            try:
                process.wait(STOP_SECONDS)
            except subprocess.TimeoutExpired:
                process.kill()
                process.wait()

    def close(self) -> None:
        """The services first, so that they can hand back their work."""
        self.stop(*(name for name in self.processes if name not in STORES))
        self.stop(*self.processes)

    def health(self, service: str) -> str:
        options = [("grpc.enable_http_proxy", 0), ("grpc.use_local_subchannel_pool", 1)]
        with grpc.insecure_channel(self.settings[address_variable(service)], options) as channel:
            stub: Any = health_pb2_grpc.HealthStub(channel)
            try:
                reply = stub.Check(health_pb2.HealthCheckRequest(), timeout=5)
            except grpc.RpcError:
                return "UNKNOWN"
        return str(health_pb2.HealthCheckResponse.ServingStatus.Name(reply.status))

    def _redis_file(self) -> Path:
        """A file, since a password on the command line would show to every user."""
        url, path = urlsplit(self.settings["FARREAD_REDIS_URL"]), self.folder / "redis/redis.conf"
        lines = (
            "bind 127.0.0.1",
            f"port {url.port}",
            f"requirepass {url.password}",
            "appendonly yes",
        )
        path.write_text(
            "\n".join((*lines, f"dir {json.dumps(str(path.parent), ensure_ascii=False)}"))
        )
        return path
