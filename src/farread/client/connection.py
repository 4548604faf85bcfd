"""A connection to the gateway that guards its token, and outlasts a restart."""

import ipaddress
import os
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import urlsplit

import grpc
from grpc import StatusCode

from farread.errors import InputError, ServiceError
from farread.v1.gateway_pb2_grpc import GatewayServiceStub

T = TypeVar("T")

DEFAULT_SERVER = "127.0.0.1:50051"
FIRST_PATIENCE_SECONDS, PATIENCE_SECONDS = 8, 120
"""How long a call is repeated, before and after the gateway has first answered."""

STARTING = "the service is starting"

_PASSING = (StatusCode.UNAVAILABLE, StatusCode.ABORTED, StatusCode.CANCELLED)
_USERS_FAULT = (
    *(StatusCode.INVALID_ARGUMENT, StatusCode.NOT_FOUND, StatusCode.ALREADY_EXISTS),
    *(StatusCode.PERMISSION_DENIED, StatusCode.FAILED_PRECONDITION, StatusCode.UNAUTHENTICATED),
)
_OPTIONS = {
    "grpc.enable_http_proxy": 0,  # a proxy would see the token of a call to loopback
    "grpc.max_reconnect_backoff_ms": 1000,
    "grpc.keepalive_time_ms": 30_000,
    "grpc.http2.max_pings_without_data": 0,
}


class Connection:
    def __init__(
        self, server: str | None, token: str | None, ca_file: str | None, allow_cleartext: bool
    ) -> None:
        self._server = server or os.environ.get("FARREAD_SERVER") or DEFAULT_SERVER
        token = (token or os.environ.get("FARREAD_TOKEN", "")).strip()
        if not (token and token.isascii() and token.isprintable()):
            raise InputError("FARREAD_TOKEN must be the gateway's token, which is ASCII text")
        self.metadata = (("authorization", f"Bearer {token}"),)
        self.channel = _open_channel(
            self._server,
            ca_file or os.environ.get("FARREAD_TLS_CA"),
            allow_cleartext or os.environ.get("FARREAD_ALLOW_CLEARTEXT") in ("1", "true"),
        )
        self.stub = GatewayServiceStub(self.channel)
        self._patience = FIRST_PATIENCE_SECONDS

    def call(self, method: Callable[..., T], request: object, seconds: float = 60) -> T:
        """A call with one answer, and a deadline of `seconds` for each try."""
        return self.persist(lambda: method(request, timeout=seconds, metadata=self.metadata))

    def stream(self, method: Callable[..., Iterator[T]], request: object) -> Iterator[T]:
        """A call with many answers. If it breaks off, they start again from the first."""
        failing_since = None
        while True:
            try:
                for response in method(request, metadata=self.metadata):
                    failing_since, self._patience = None, PATIENCE_SECONDS
                    yield response
                return
            except grpc.RpcError as error:
                self._wait_or_raise(error, failing_since := failing_since or time.monotonic())

    def persist(self, attempt: Callable[[], T], about: object = None) -> T:
        """Repeat `attempt` while the gateway or its store is away. Errors start with `about`."""
        failing_since = 0.0
        while True:
            start = time.monotonic()
            try:
                result = attempt()
            except grpc.RpcError as error:
                if not failing_since or time.monotonic() - start > self._patience + 20:
                    failing_since = time.monotonic()  # a long try got somewhere before it failed
                self._wait_or_raise(error, failing_since, about)
            else:
                self._patience = PATIENCE_SECONDS
                return result

    def _wait_or_raise(self, error: Any, failing_since: float, about: object = None) -> None:
        code, details = error.code(), error.details() or error.code().name
        if details == STARTING:
            self._patience = PATIENCE_SECONDS
        if code in _PASSING and time.monotonic() - failing_since < self._patience:
            time.sleep(0.3)
            return
        if code == StatusCode.UNIMPLEMENTED:
            details = "what answers there is not a farread gateway of this version"
        elif "WRONG_VERSION_NUMBER" in details:
            details = "it does not use TLS"
        if code in (StatusCode.UNAVAILABLE, StatusCode.UNAUTHENTICATED, StatusCode.UNIMPLEMENTED):
            about = f"the gateway at {self._server}"
        kind = InputError if code in _USERS_FAULT else ServiceError
        raise kind(details if about is None else f"{about}: {details}") from error


def _open_channel(server: str, ca_file: str | None, allow_cleartext: bool) -> grpc.Channel:
    try:
        url = urlsplit(server if "://" in server else f"http://{server}")
        host, port = url.hostname, url.port or {"https": 443}.get(url.scheme)
    except ValueError:
        host = port = None
    if not (host and port and url.scheme in ("http", "https")):
        raise InputError(f"{server}: a server is HOST:PORT, or https://HOST:PORT for TLS")
    target = f"dns:///[{host}]:{port}" if ":" in host else f"dns:///{host}:{port}"
    if url.scheme == "https" or ca_file:
        if ca_file and not Path(ca_file).is_file():
            raise InputError(f"{ca_file}: no such certificate file")
        credentials = grpc.ssl_channel_credentials(Path(ca_file).read_bytes() if ca_file else None)
        return grpc.secure_channel(target, credentials, list(_OPTIONS.items()))
    if not (allow_cleartext or _is_loopback(host)):
        raise InputError(
            f"{server}: the token would cross the network in clear; use https://{url.netloc}, or "
            "set FARREAD_ALLOW_CLEARTEXT=1"
        )
    return grpc.insecure_channel(target, list(_OPTIONS.items()))


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
