"""What the services lose when they and their stores are killed at random."""

import argparse
import random
import signal
import tempfile
import time
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from pathlib import Path

from stacks import WORKERS, fresh_stack

import farread
from farread.recipe import Labelling, Recipe, Training
from farread.rendering.street import FRAMES_PER_SECOND, Street
from farread.v1 import gateway_pb2 as pb
from farread.video.encode import write_video
from farread_services.stack.processes import STORES


def labels_of(run: Path) -> list[bytes]:
    with tempfile.TemporaryDirectory() as out:
        return [path.read_bytes() for path in farread.export(run, out)]


def kills(out: Path, job_count: int, kill_count: int, seed: int) -> None:
    """Kills come 1 to 3 seconds apart, while jobs come in. Every fourth job trains too."""
    recipe, rng = (
        Recipe(Labelling(clip_seconds=1.0), training=Training(steps=20)),
        random.Random(seed),
    )
    videos = [out / f"street_{number}.mp4" for number in range(job_count)]
    for number, video in enumerate(videos):
        write_video(video, [image for image, _ in Street(number, 45).frames()], FRAMES_PER_SECOND)
        farread.label(
            video, video.with_suffix(""), teacher="builtin", recipe=recipe, progress=False
        )
    settings = {"FARREAD_TEACHER": "builtin", "FARREAD_LEASE_SECONDS": "3"}
    with fresh_stack(settings) as (stack, client), ThreadPoolExecutor(job_count) as pool:
        for name in WORKERS:
            stack.start(name)
        next(client.jobs(), None)
        jobs: list[Future[pb.Job]] = []
        for kill in range(kill_count):
            if (number := len(jobs)) <= kill * job_count // kill_count:
                submit = partial(
                    client.submit, recipe=recipe, request_key=str(number), progress=False
                )
                jobs.append(pool.submit(submit, videos[number], label_only=number % 4 > 0))
            time.sleep(rng.uniform(1, 3))
            stack.stop(victim := rng.choice([*STORES, "gateway", *WORKERS]), how=signal.SIGKILL)
            stack.start(victim)
        whole = 0
        for video, submitted in zip(videos, jobs, strict=True):
            job = client.wait(submitted.result().id)
            client.pull(job.id, pulled := out / job.id, progress=False)
            is_done = job.state == pb.JOB_STATE_SUCCEEDED and not job.set_aside_count
            whole += is_done and labels_of(pulled) == labels_of(video.with_suffix(""))
        logs = "".join(stack.log_of(name).read_text() for name in WORKERS)
        count, cut = len(list(client.jobs())), logs.count('"started"') - logs.count('"done"')
    print(
        f"{kill_count} kills cut {cut} tasks short; {whole} of {count} jobs have the local labels"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, required=True, help="a folder that does not exist yet")
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    args.out.mkdir(parents=True)
    kills(args.out, 20, 100, args.seed)


if __name__ == "__main__":
    main()
