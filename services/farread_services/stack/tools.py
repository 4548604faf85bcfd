"""Installing programs from conda-forge into a folder, with nothing but Python."""

import asyncio
from collections.abc import Sequence
from pathlib import Path

import filelock
import rattler

from farread.errors import ServiceError

SERVERS = ("redis-server=8.8", "minio-server=2025")


def install_tools(folder: Path, specs: Sequence[str]) -> Path:
    """Gives the folder of the programs. Does nothing if they are there already."""
    folder = folder.absolute()
    folder.mkdir(parents=True, exist_ok=True)
    stamp, wanted = folder / "installed.txt", "\n".join(specs)
    with filelock.FileLock(folder / "lock"):
        if not (stamp.is_file() and stamp.read_text() == wanted):
            try:
                asyncio.run(_install(folder, specs))
            except Exception as error:  # rattler's errors have no narrower base
                raise ServiceError(
                    f"can't install {', '.join(specs)} from conda-forge: {error}"
                ) from error
            stamp.write_text(wanted)
    return folder / "bin"


async def _install(folder: Path, specs: Sequence[str]) -> None:
    here = rattler.VirtualPackage.detect()
    records = await rattler.solve(["conda-forge"], specs, virtual_packages=here)
    await rattler.install(records, folder, show_progress=False)
