"""Stacks that last for one measurement."""

import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from farread.client.jobs import Client
from farread_services.stack.processes import STORES, Stack
from farread_services.stack.tools import SERVERS, install_tools

TOOLS = Path(__file__).parent.parent / ".tools/servers"

WORKERS = ("detection", "points", "fusion", "training")
"""The default recipe gives the carrier service no work."""


@contextmanager
def fresh_stack(settings: Mapping[str, str]) -> Iterator[tuple[Stack, Client]]:
    """With Redis, MinIO and the gateway running."""
    with tempfile.TemporaryDirectory() as folder:
        stack = Stack(Path(folder), install_tools(TOOLS, SERVERS), settings)
        try:
            for name in (*STORES, "gateway"):
                stack.start(name)
            stack.wait_until_ready(["gateway"])
            with Client(
                stack.settings["FARREAD_SERVER"], stack.settings["FARREAD_TOKEN"]
            ) as client:
                yield stack, client
        finally:
            stack.close()
