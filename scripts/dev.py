"""Set up `.venv` with locked versions, then run the demo, a stack, the tests or the checks.

python3 scripts/dev.py demo [farread demo's options]
python3 scripts/dev.py stack [farread stack's options]
python3 scripts/dev.py test [pytest's options]
python3 scripts/dev.py image cpu|cuda
python3 scripts/dev.py lint
python3 scripts/dev.py install
"""

import hashlib
import os
import shutil
import subprocess
import sys
import tempfile
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
VENV = ROOT / ".venv"
BIN = VENV / ("Scripts" if os.name == "nt" else "bin")
CHINESE_FONT = Path("/usr/share/fonts/truetype/wqy/wqy-microhei.ttc")


def run(*command: str | Path) -> None:
    if status := subprocess.call(command, cwd=ROOT):
        sys.exit(status)


def install(target: str) -> None:
    """Does nothing if this target is already installed from the same project and lock files."""
    files = b"".join((ROOT / name).read_bytes() for name in ("pyproject.toml", "constraints.txt"))
    stamp = VENV / f"installed-{hashlib.sha256(files + target.encode()).hexdigest()[:16]}"
    if not stamp.exists():
        print("Installing into .venv, which takes a few minutes the first time.", flush=True)
        venv.create(VENV, with_pip=True)
        run(BIN / "python", "-m", "pip", "install", "-q", "-c", "constraints.txt", "-e", target)
        stamp.touch()


def install_browser() -> None:
    """The report is tested in Chromium: the system's where it can be had, else Playwright's."""
    if shutil.which("chromium"):
        return
    if shutil.which("apt-get") and os.geteuid() == 0:
        run("apt-get", "update", "-qq")
        run("apt-get", "install", "-qq", "--yes", "--no-install-recommends", "chromium")
    else:
        run(BIN / "playwright", "install", "chromium")


def install_font() -> None:
    """The reader is tested on Chinese. Elsewhere, the test fetches a far larger font."""
    if shutil.which("apt-get") and os.geteuid() == 0 and not CHINESE_FONT.is_file():
        run("apt-get", "update", "-qq")
        run("apt-get", "install", "-qq", "--yes", "fonts-wqy-microhei")


def check_image(target: str) -> None:
    """Do the Dockerfile's install steps in an empty environment, and run the chart from there."""
    with tempfile.TemporaryDirectory() as folder:
        venv.create(folder, with_pip=True)
        programs = os.environ["FARREAD_IMAGE_BIN"] = f"{folder}/bin"
        os.environ["PATH"] = programs + os.pathsep + os.environ["PATH"]
        run("sh", "deploy/dependencies.sh", target)
        run("pip", "install", "--no-deps", ".")
        run(BIN / "pytest", "tests/chart/test_processes.py")


def main(arguments: list[str]) -> None:
    if sys.version_info < (3, 11):  # noqa: UP036 (this runs before anything is installed)
        sys.exit("farread needs Python 3.11 or newer")
    verb, *options = arguments or [""]
    if verb in ("demo", "stack"):
        install(".")
        os.execv(BIN / "farread", ["farread", verb, *options])  # so that signals reach it alone
    elif verb == "test":
        install(".[dev]")
        install_browser()
        install_font()
        os.environ["OMP_NUM_THREADS"] = "1"  # torch's threads slow each other on busy cores
        run(
            BIN / "pytest",
            "--numprocesses=2",
            "--dist=loadfile",
            "--no-loadscope-reorder",
            *options,
        )
    elif verb == "image" and options in (["cpu"], ["cuda"]):
        install(".[dev]")
        check_image(*options)
    elif verb == "install":
        install(".[dev]")
    elif verb == "lint":
        install(".[dev]")
        run(BIN / "ruff", "check")
        run(BIN / "ruff", "format", "--check")
        run(BIN / "mypy")
        run(BIN / "lint-imports", "--no-logo")
        run(BIN / "python", "scripts/protos.py", "--check")
    else:
        sys.exit(__doc__)


if __name__ == "__main__":
    main(sys.argv[1:])
