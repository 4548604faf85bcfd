"""`farread stack`: run everything on this machine, until Ctrl-C."""

import shlex
import signal
import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import filelock

from farread.errors import InputError
from farread_services.orders import NAMES
from farread_services.stack.processes import STORES, Stack
from farread_services.stack.tools import SERVERS, install_tools

STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


def stack(
    folder: str = "farread-stack", teacher: str = "", reader: str = "", without: Sequence[str] = ()
) -> None:
    for number in STOP_SIGNALS:  # SIGINT too, which a shell's background job starts out ignoring
        signal.signal(number, signal.default_int_handler)
    home, services = Path(folder), [name for name in NAMES if name not in without]
    home.mkdir(parents=True, exist_ok=True)
    try:
        lock = filelock.FileLock(home / "lock").acquire(blocking=False)
    except filelock.Timeout as error:
        raise InputError(f"{folder}: a stack is running there already") from error
    _say("Starting Redis, MinIO and the services. The first time, this downloads what they need.")
    models = {"FARREAD_TEACHER": teacher, "FARREAD_READER": reader}
    programs = install_tools(home / "tools", SERVERS)
    running = Stack(home, programs, {name: model for name, model in models.items() if model})
    with lock, suppress(KeyboardInterrupt):
        try:
            for name in (*STORES, *services):
                running.start(name)
            running.wait_until_ready(services)
            _say(
                f"Ready. Logs are in {home / 'logs'}, and Ctrl-C stops it all. In another terminal:"
            )
            _say(
                f"  . {shlex.quote(str(running.folder / 'env'))}\n  farread submit VIDEO... --wait"
            )
            while True:
                time.sleep(1)
                for name in running.ended():
                    _say(f"{name} ended, and is started again. See {running.log_of(name)}")
                    running.start(name)
        finally:
            for number in STOP_SIGNALS:  # a second Ctrl-C would leave processes behind
                signal.signal(number, signal.SIG_IGN)
            running.close()
    _say("Stopped. Unfinished jobs go on at the next start.")


def _say(text: str) -> None:
    print(text, file=sys.stderr, flush=True)
