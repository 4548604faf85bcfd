"""`learn` with helper processes, stopped in every way. It must end as if it had never been."""

import os
import random
import resource
import shutil
import signal
import subprocess
import time

import psutil
import pytest
from support import farread_command

import farread
from farread.run import worker

TWO_CORES = os.environ | {"OMP_NUM_THREADS": "2"}
RECIPE = "rounds = 1\n[training]\nsteps = 4\nbatch_size = 4\n[reading]\nstep_share = 0"


def artifacts(run):
    return {path: path.stat().st_mtime_ns for path in run.glob("artifacts/*/*.msgpack")}


def results(run):
    labels = [path.read_bytes() for path in farread.export(run, run / "xml")]
    return labels, (run / "student/detector.onnx").read_bytes()


def start(command, file_bytes=resource.RLIM_INFINITY):
    def prepare():
        # A shell starts background jobs with SIGINT ignored, and their children inherit that.
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        resource.setrlimit(resource.RLIMIT_FSIZE, (file_bytes, file_bytes))

    pipes = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE}
    return psutil.Popen(command, text=True, env=TWO_CORES, preexec_fn=prepare, **pipes)


def wait_until(process, is_time):
    while not is_time():
        assert process.poll() is None, process.stderr.read()
        time.sleep(0.01)


def wait_for_more(run, process, count):
    wanted = len(artifacts(run)) + count
    wait_until(process, lambda: len(artifacts(run)) >= wanted)


def test_ctrl_c_kills_and_failed_writes_lose_nothing_and_change_nothing(streets, tmp_path):
    (tmp_path / "recipe.toml").write_text(RECIPE)
    run, rng, done = tmp_path / "run", random.Random(0), {}
    options = (*list(streets)[:3], "--teacher", "builtin", "--recipe", tmp_path / "recipe.toml")
    label, learn = (farread_command(verb, *options, "--out", run) for verb in ("label", "learn"))

    def ended(process):
        errors = process.communicate()[1]  # this waits for its helpers too, which share the pipe
        assert "Traceback" not in errors
        assert done.items() <= artifacts(run).items()
        done.update(artifacts(run))
        return process.returncode, errors

    wait_for_more(run, process := start(label), 4)
    process.send_signal(signal.SIGINT)
    status, errors = ended(process)
    assert (status, "repeat the command" in errors) == (1, True)
    with pytest.raises(farread.InputError, match="labelling has not finished"):
        farread.export(run, tmp_path / "labels")

    wait_until(process := start(label), lambda: len(process.children()) == 2)
    process.children()[0].kill()
    status, errors = ended(process)
    assert (status, "a helper process ended with status -9" in errors) == (1, True)

    for _ in range(2):
        wait_for_more(run, process := start(label), 1)
        time.sleep(rng.uniform(0, 0.2))
        process.kill()
        ended(process)

    status, errors = ended(start(label, file_bytes=2**16))
    assert (status, f"farread: {run}/artifacts/" in errors) == (1, True)

    wait_until(process := start(learn), lambda: any(run.glob("artifacts/checkpoints/*/state.*")))
    process.kill()
    ended(process)

    assert ended(start(learn))[0] == 0
    assert not any(run.rglob("*.part"))
    assert start(farread_command("learn", *options, "--out", tmp_path / "whole")).wait() == 0
    assert results(run) == results(tmp_path / "whole")


def test_helpers_give_the_labels_of_one_process(streets, tmp_path, monkeypatch):
    labels = []
    for cores in ("1", "2"):
        monkeypatch.setenv("OMP_NUM_THREADS", cores)
        farread.label(list(streets)[:2], tmp_path / cores, teacher="builtin", progress=False)
        labels.append([path.read_bytes() for path in farread.export(tmp_path / cores, tmp_path)])
    assert labels[0] == labels[1]


def test_a_video_that_changes_while_it_is_read_leaves_no_result(streets, tmp_path, monkeypatch):
    first, second, *_ = streets
    video, detect_clip = shutil.copy(first, tmp_path / "a.mp4"), worker.detect_clip

    def replaced_meanwhile(*arguments):
        shutil.copy(second, video)
        return detect_clip(*arguments)

    monkeypatch.setattr(worker, "detect_clip", replaced_meanwhile)
    with pytest.raises(farread.InputError, match=r"a\.mp4: it changed while it was being read"):
        farread.label(video, tmp_path / "run", teacher="builtin", progress=False)
    assert not (tmp_path / "run/artifacts/detections").exists()
