"""A stack's ports and secrets. They are made once, and kept in a file that a shell can read."""

import os
import random
import secrets
import socket
from pathlib import Path

from farread_services.orders import NAMES


def address_variable(name: str, metrics: bool = False) -> str:
    if metrics:
        return f"FARREAD_{name.upper()}_METRICS"
    return "FARREAD_SERVER" if name == "gateway" else f"FARREAD_{name.upper()}_SERVER"


def load_settings(path: Path) -> dict[str, str]:
    if not path.exists():
        lines = (f"export {name}={value}\n" for name, value in _new_settings().items())
        with os.fdopen(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "w") as file:
            file.writelines(lines)
    pairs = (line.removeprefix("export ").partition("=") for line in path.read_text().splitlines())
    return {name: value for name, equals, value in pairs if equals}


def _new_settings() -> dict[str, str]:
    # Below the ports of outgoing connections, so that a restart finds its own still free.
    ports = filter(_is_free, random.sample(range(20000, 32000), 12000))
    variables = [address_variable(name, metrics) for name in NAMES for metrics in (False, True)]
    return {name: f"127.0.0.1:{next(ports)}" for name in variables} | {
        "FARREAD_TOKEN": secrets.token_hex(24),
        "FARREAD_REDIS_URL": f"redis://:{secrets.token_hex(24)}@127.0.0.1:{next(ports)}",
        "FARREAD_S3_URL": f"http://127.0.0.1:{next(ports)}",
        "FARREAD_BUCKET": "farread",
        "AWS_ACCESS_KEY_ID": "farread",
        "AWS_SECRET_ACCESS_KEY": secrets.token_hex(20),
    }


def _is_free(port: int) -> bool:
    with socket.socket() as probe:
        try:
            probe.bind(("127.0.0.1", port))
        except OSError:
            return False
    return True
