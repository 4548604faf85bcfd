"""The real command line, with tasks that wait or crash as files in $RIGGING say.

hold-TITLE   such tasks wait in mid-task, and make held-TITLE
crash-TITLE  such a task kills its process, if its clip starts at the frame in the file
raise-TITLE  the same, with an exception
other-version  a process that starts takes itself for another release
"""

import os
import signal
import sys
import time
from pathlib import Path

from farread.cli.main import main
from farread.run.worker import Worker
from farread.stopping import check_stop
from farread_services import orders

RIGGING = Path(os.environ["RIGGING"])
real_result = Worker._result


def is_rigged(kind, task):
    path = RIGGING / f"{kind}-{task.title}"
    return path.exists() and int(path.read_text()) == task.stretch.start


def rigged_result(self, task, on_progress):
    if is_rigged("crash", task):
        os.kill(os.getpid(), signal.SIGKILL)
    if is_rigged("raise", task):
        raise RuntimeError(f"no luck with {os.environ['AWS_SECRET_ACCESS_KEY']}")
    while (RIGGING / f"hold-{task.title}").exists():
        (RIGGING / f"held-{task.title}").touch()
        check_stop()
        time.sleep(0.02)
    return real_result(self, task, on_progress)


if "training" in sys.argv:
    from farread.training import loop

    loop.CHECKPOINT_SECONDS = 0.5
if (RIGGING / "other-version").exists():
    orders.VERSION = "9.9"
Worker._result = rigged_result
sys.exit(main())
