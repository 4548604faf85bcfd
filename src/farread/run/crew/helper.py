"""A helper process. It takes orders on standard input, and ends the moment that closes."""

import functools
import logging
import os
import queue
import sys
import threading
from pathlib import Path
from typing import cast

import cv2
import msgspec

from farread.errors import InputError
from farread.hardware import give_back_freed_memory, keep_freed_memory
from farread.run.crew import messages
from farread.run.store import FolderStore
from farread.run.worker import Keep, Worker
from farread.video.sources import Source


class Helper(logging.Handler):
    def __init__(self, store: FolderStore) -> None:
        super().__init__()
        self._store, self._orders = store, queue.SimpleQueue[messages.Order]()
        self._pipe = os.fdopen(os.dup(1), "wb")
        os.dup2(2, 1)  # what a library prints must not be taken for a report

    def run(self) -> None:
        threading.Thread(target=self._listen, daemon=True).start()
        while True:
            match self._orders.get():
                case messages.Begin(cores):
                    os.environ["OMP_NUM_THREADS"] = str(cores)
                    cv2.setNumThreads(cores)
                    worker = Worker(self._store, functools.lru_cache(4)(self._find), Keep())
                    give_back_freed_memory()
                case messages.Do() as order:
                    self._do(worker, order).send(self._pipe)

    def emit(self, record: logging.LogRecord) -> None:
        messages.Warned(record.getMessage()).send(self._pipe)

    def _listen(self) -> None:
        with os.fdopen(0, "rb") as orders:  # `sys.stdin` would be locked if the process failed
            for line in filter(lambda line: line.endswith(b"\n"), orders):
                self._orders.put(msgspec.json.decode(line, type=messages.Order))
        os._exit(0)

    def _do(self, worker: Worker, order: messages.Do) -> messages.Report:
        try:
            worker.do_chain(order.chain, lambda tasks: messages.Progress(tasks).send(self._pipe))
        except InputError as error:
            return messages.Refused(str(error))
        except OSError as error:
            path = error.filename and str(error.filename)
            return messages.Failed(error.errno, error.strerror or str(error), path)
        return messages.Done()

    def _find(self, recording: str) -> Source:
        messages.Find(recording).send(self._pipe)
        place = cast(messages.Place, self._orders.get())
        return Source(Path(place.path), tuple(map(Path, place.pictures)), mark=place.mark)


if __name__ == "__main__":
    keep_freed_memory()
    logging.getLogger("farread").addHandler(helper := Helper(FolderStore(Path(sys.argv[1]))))
    helper.run()
