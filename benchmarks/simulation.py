"""The services at scale, simulated: real processes, Redis and MinIO, with waits for the stages."""

import json
import subprocess
import sys
import time
from collections.abc import Callable
from datetime import datetime
from pathlib import Path
from unittest import mock

import numpy as np
from stacks import fresh_stack

from farread.cli.main import main as command_line
from farread.client.jobs import Client
from farread.run import tasks
from farread.run.worker import Worker
from farread.video.encode import write_video
from farread.video.index import Index
from farread.video.links import Link
from farread_services.stack.processes import Stack

TRACKING_SECONDS = 2
FRAMES_A_CLIP = 150
SETTINGS = {"FARREAD_TEACHER": "builtin"}


def simulated(clips_a_video: int) -> Callable[..., object]:
    def result(_worker: Worker, task: tasks.Task, _on_progress: object) -> object:
        if isinstance(task, tasks.IndexTask):
            frames = range(clips_a_video * FRAMES_A_CLIP)
            return Index(len(frames), 15, tuple(frames), 1 / 15)
        if isinstance(task, tasks.LinkTask):
            return Link(None)
        time.sleep(TRACKING_SECONDS * isinstance(task, tasks.TrackTask))
        return []

    return result


def start(stack: Stack, client: Client, trackers: int, videos: int, clips_a_video: int) -> str:
    """Start the workers and a job, and give its id."""
    for name, count in (("fusion", 2), ("detection", 2), ("points", trackers)):
        for number in range(count):
            command = [
                sys.executable,
                __file__,
                str(clips_a_video),
                "serve",
                name,
                "--listen",
                ":0",
            ]
            with stack.log_of(name).open("ab") as log:
                process = subprocess.Popen(command, env=stack.settings, stderr=log)
            stack.processes[f"{name} {number}"] = process
        while stack.log_of(name).read_text().count("ready on") < count:
            time.sleep(0.2)
    write_video(first := stack.folder / "first.mp4", [np.zeros((64, 64, 3), np.uint8)], 15)
    (folder := stack.folder / "videos").mkdir()
    for number in range(videos):
        (folder / f"{number}.mp4").write_bytes(first.read_bytes() + bytes(8 + number))
    return client.submit(folder, label_only=True, progress=False).id


def clips_a_second(trackers: int, videos: int, clips_a_video: int) -> float:
    """From the first clip's tracking to the last one's."""
    with fresh_stack(SETTINGS) as (stack, client):
        for job in client.watch(start(stack, client, trackers, videos, clips_a_video)):
            if any(stage.title == "Tracking" and stage.done == stage.total for stage in job.stages):
                break
        entries = map(json.loads, stack.log_of("points").read_text().splitlines())
        times = [datetime.fromisoformat(e["time"]) for e in entries if e.get("stage") == "Tracking"]
    return videos * clips_a_video / (max(times) - min(times)).total_seconds()


def large_job(videos: int, clips_a_video: int, clips_to_see: int) -> None:
    """Asks for the status without a break, from submission until some clips are tracked."""
    with fresh_stack(SETTINGS) as (stack, client):
        job_id, waits, tracked = start(stack, client, 16, videos, clips_a_video), [], 0.0
        while tracked < clips_to_see:
            asked_at = time.perf_counter()
            stages = client.get(job_id).stages
            waits.append(time.perf_counter() - asked_at)
            tracked = sum(stage.done for stage in stages if stage.title == "Tracking")
            time.sleep(0.1)
        asked_at = time.perf_counter()
        command = [sys.executable, "-m", "farread", "status", job_id]
        subprocess.run(command, env=stack.settings, check=True, capture_output=True)
        whole_command = time.perf_counter() - asked_at
        print(
            f"{stages[-1].total:,} clips: a status call takes {1000 * np.median(waits):.0f} ms, ",
            end="",
        )
        print(f"{1000 * max(waits):.0f} ms at worst; `farread status` takes {whole_command:.2f} s")
        for name in ("gateway", "redis"):
            status = Path(f"/proc/{stack.processes[name].pid}/status").read_text()
            peak_kb = int(status.split("VmHWM:")[1].split()[0])
            print(f"{name}: {peak_kb / 1000:.0f} MB at most")


def main() -> None:
    one, many = clips_a_second(1, 1, 15), clips_a_second(32, 20, 100)
    print(f"1 tracker: {one:.2f} clips a second; 32: {many:.1f}, {many / one / 32:.0%} of linear")
    large_job(1000, 150, 500)


if __name__ == "__main__":
    if "serve" in sys.argv:
        with mock.patch.object(Worker, "_result", simulated(int(sys.argv[1]))):
            sys.exit(command_line(sys.argv[2:]))
    main()
