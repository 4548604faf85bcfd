"""Runs a verb, and turns how it ends into a message and an exit status."""

import logging
import os
import signal
import sys
from collections.abc import Sequence
from typing import Any

import farread
from farread.cli.arguments import build_parser
from farread.cli.service_arguments import CLIENT_VERBS, SERVER_VERBS
from farread.cli.terminal import printable
from farread.errors import InputError, ServiceError


class _Warnings(logging.Formatter):
    def formatMessage(self, record: logging.LogRecord) -> str:  # noqa: N802
        return f"farread: warning: {printable(record.message)}"


def main(argv: Sequence[str] | None = None) -> int:
    (handler := logging.StreamHandler()).setFormatter(_Warnings())
    logging.basicConfig(handlers=[handler])
    try:
        options = vars(build_parser().parse_args(argv))
        return _run(options.pop("verb"), options)
    except (InputError, PermissionError, NotADirectoryError, IsADirectoryError) as error:
        return _fail(error, 2)
    except (OSError, ServiceError) as error:
        return _fail(error, 1)
    except KeyboardInterrupt:
        print(
            "farread: stopped. What is done is kept: repeat the command to go on.", file=sys.stderr
        )
        return 1


def _run(verb: str, options: dict[str, Any]) -> int:
    """Imports only what the verb needs, so that `--help` answers at once."""
    os.environ.setdefault("GRPC_VERBOSITY", "NONE")  # its errors reach us as exceptions too
    if verb in SERVER_VERBS:
        from importlib import metadata

        metadata.entry_points(group="farread.servers")[verb].load()(**options)
        return 0
    if verb in CLIENT_VERBS:
        from farread.cli import remote

        return int(getattr(remote, verb)(**options))
    from farread.cli.summary import summarise
    from farread.hardware import keep_freed_memory

    keep_freed_memory()
    if options.pop("dry_run", False):
        verb, options["train"] = "estimate", verb == "learn"
        signal.signal(signal.SIGTERM, signal.default_int_handler)  # so its excerpts are removed
    print(summarise(getattr(farread, verb)(**options)))
    return 0


def _fail(error: Exception, status: int) -> int:
    message = str(error)
    if isinstance(error, OSError) and error.filename:
        message = f"{error.filename}: {error.strerror}"
    print(f"farread: {printable(message)}", file=sys.stderr)
    return status
