import os
import re
import subprocess
import sys
from pathlib import Path

from support import run_farread

ROOT = Path(__file__).parents[2]


def test_the_demo_runs_from_a_wheel_outside_the_checkout_and_the_student_wins(tmp_path):
    def python(*arguments, **options):
        return subprocess.check_output(
            [sys.executable, *arguments], cwd=tmp_path, text=True, **options
        )

    python("-m", "build", "--no-isolation", "--outdir", "dist", ROOT)
    python(
        "-m",
        "pip",
        "install",
        "--no-deps",
        "--no-index",
        "--target",
        "site",
        *tmp_path.glob("dist/*.whl"),
    )
    environment = os.environ | {"PYTHONPATH": str(tmp_path / "site")}
    assert python("-c", "import farread; print(farread.__file__)", env=environment).startswith(
        str(tmp_path)
    )

    done = run_farread("demo", cwd=tmp_path, env=environment)
    assert done.returncode == 0, done.stderr
    teacher, student = map(int, re.search(r"far text found.*?(\d+)% +(\d+)%", done.stdout).groups())
    assert student > teacher + 20
    assert "The student is better" in done.stdout
    assert (tmp_path / "farread-demo/report.html").is_file()
    assert (tmp_path / "farread-demo/unseen_1.side-by-side.mp4").is_file()
