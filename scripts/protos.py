"""Generate `src/farread/v1` from `protos`. With `--check`, lint them and fail if it is stale."""

import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path

from farread_services.stack.tools import install_tools

ROOT = Path(__file__).resolve().parent.parent


def generated_in(source_root: Path) -> dict[str, bytes]:
    return {path.name: path.read_bytes() for path in source_root.glob("farread/v1/*_pb2*.py*")}


def generate(source_root: Path) -> None:
    plugins = Path(sysconfig.get_path("scripts"))
    options = [f"--plugin={plugins}/protoc-gen-{name}" for name in ("mypy", "mypy_grpc")]
    options += [f"--{name}_out={source_root}" for name in ("python", "grpc_python")]
    options += [f"--{name}_out=quiet:{source_root}" for name in ("mypy", "mypy_grpc")]
    protos = sorted(ROOT.glob("protos/**/*.proto"))
    command = [sys.executable, "-m", "grpc_tools.protoc", f"-I{ROOT / 'protos'}", *options]
    subprocess.run([*command, *protos], check=True)


def check() -> None:
    buf = install_tools(ROOT / ".tools/buf", ["buf=1.66"]) / "buf"
    if subprocess.call([buf, "lint"], cwd=ROOT):
        sys.exit(1)
    with tempfile.TemporaryDirectory() as fresh:
        generate(Path(fresh))
        if generated_in(Path(fresh)) != generated_in(ROOT / "src"):
            sys.exit("src/farread/v1 is stale: run `.venv/bin/python scripts/protos.py`")


if __name__ == "__main__":
    if "--check" in sys.argv:
        check()
    else:
        generate(ROOT / "src")
