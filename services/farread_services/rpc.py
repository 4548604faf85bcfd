"""A gRPC server with a token, TLS, health and reflection, that turns errors into status codes."""

import hmac
import ssl
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import aclosing, asynccontextmanager
from pathlib import Path
from typing import Any

import grpc
from grpc import StatusCode
from grpc_health.v1 import health, health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection

from farread.client.connection import STARTING
from farread.errors import InputError
from farread_services.bucket import StoreError, StoreFullError
from farread_services.config import Config
from farread_services.logs import log

MAX_MESSAGE_BYTES = 64 * 2**20
GRACE_SECONDS = 1

Context = grpc.aio.ServicerContext[Any, Any]
Handler = Any


class RefusalError(Exception):
    """Ends a call with a status code of its own. `InputError` gives INVALID_ARGUMENT."""

    def __init__(self, code: StatusCode, message: str) -> None:
        super().__init__(message)
        self.code = code


class Server:
    """Until `set_ready`, health says NOT_SERVING and farread's calls get UNAVAILABLE."""

    def __init__(self, name: str, listen: str, config: Config) -> None:
        self._name = f"farread.v1.{name.title()}Service"
        self._guard = _Guard(config.token)
        self._health = health.aio.HealthServicer()
        options = {
            "grpc.so_reuseport": 0,  # else a second server would silently share the port
            "grpc.max_receive_message_length": MAX_MESSAGE_BYTES,
            "grpc.keepalive_time_ms": 20_000,  # frees the upload of a client that vanished
            "grpc.http2.min_ping_interval_without_data_ms": 10_000,
        }
        self.grpc = grpc.aio.server(interceptors=[self._guard], options=list(options.items()))
        health_pb2_grpc.add_HealthServicer_to_server(self._health, self.grpc)
        names = (self._name, health.SERVICE_NAME, reflection.SERVICE_NAME)
        reflection.enable_server_reflection(names, self.grpc)
        try:
            if config.tls_key and config.tls_cert:
                port = self.grpc.add_secure_port(
                    listen, _credentials(config.tls_key, config.tls_cert)
                )
            else:
                port = self.grpc.add_insecure_port(listen)
        except RuntimeError as error:
            raise InputError(f"{listen}: the address is taken, or is no HOST:PORT here") from error
        self._listen = f"{listen.rpartition(':')[0]}:{port}"

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        await self._report(health_pb2.HealthCheckResponse.NOT_SERVING)
        await self.grpc.start()
        try:
            yield
        finally:
            await self._health.enter_graceful_shutdown()
            await self.grpc.stop(GRACE_SECONDS)

    async def set_ready(self) -> None:
        self._guard.is_ready = True
        await self._report(health_pb2.HealthCheckResponse.SERVING)
        log.info("ready on %s", self._listen)

    async def _report(self, status: int) -> None:
        for name in ("", self._name):
            await self._health.set(name, status)


def _credentials(key: str, certificate: str) -> grpc.ServerCredentials:
    try:
        ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER).load_cert_chain(certificate, key, password="")
    except OSError as error:
        raise InputError(
            f"{certificate}, {key}: not a PEM certificate and its key ({error})"
        ) from error
    return grpc.ssl_server_credentials([(Path(key).read_bytes(), Path(certificate).read_bytes())])


class _Guard(grpc.aio.ServerInterceptor):
    def __init__(self, token: str) -> None:
        self._expected, self.is_ready = f"Bearer {token}".encode(), False

    async def intercept_service(
        self,
        continuation: Callable[[grpc.HandlerCallDetails], Awaitable[Handler]],
        handler_call_details: grpc.HandlerCallDetails,
    ) -> Handler:
        method = handler_call_details.method
        given = str(dict(handler_call_details.invocation_metadata).get("authorization", ""))
        is_probe = method.startswith(f"/{health.SERVICE_NAME}/")  # Kubernetes sends no token
        if not (is_probe or hmac.compare_digest(given.encode(), self._expected)):
            return _refusing(StatusCode.UNAUTHENTICATED, "the token is missing or wrong")
        handler = await continuation(handler_call_details)
        if handler is None or not method.startswith("/farread."):
            return handler
        if not self.is_ready:
            return _refusing(StatusCode.UNAVAILABLE, STARTING)
        return _with_status_codes(handler)


def _refusing(code: StatusCode, message: str) -> Handler:
    async def refuse(_requests: object, context: Any) -> None:
        await context.abort(code, message)

    return grpc.stream_stream_rpc_method_handler(refuse)


def _with_status_codes(handler: Handler) -> Handler:
    kind = next(k for k in ("unary_unary", "unary_stream", "stream_unary") if getattr(handler, k))
    behaviour = getattr(handler, kind)

    async def call(request: object, context: Context) -> object:
        try:
            if not handler.response_streaming:
                return await behaviour(request, context)
            async with aclosing(behaviour(request, context)) as responses:
                async for response in responses:
                    await context.write(response)
        except Exception as error:
            await context.abort(*_status_of(error))
        return None

    return handler._replace(**{kind: call})


def _status_of(error: Exception) -> tuple[StatusCode, str]:
    message = str(error)[:2000]  # it travels in a header
    match error:
        case RefusalError():
            return error.code, message
        case InputError():
            return StatusCode.INVALID_ARGUMENT, message
        case StoreFullError():
            return StatusCode.RESOURCE_EXHAUSTED, message
        case StoreError():
            return StatusCode.UNAVAILABLE, message
        case _:
            log.error("a call failed", exc_info=error)
            return StatusCode.INTERNAL, "the service failed; its log says why"
