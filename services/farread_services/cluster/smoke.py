"""`helm test`: a short rendered clip goes through every service, and its student finds text."""

import sys
import tempfile
from pathlib import Path

import farread
from farread.cli.jobs import describe
from farread.recipe import Labelling, Recipe, Tracking, Training
from farread.rendering.street import FRAMES_PER_SECOND, Street
from farread.v1 import gateway_pb2 as pb
from farread.video.encode import write_video


def main(with_carriers: bool) -> None:
    tracking = Tracking(carrier_calls=int(with_carriers))  # that reaches the service at no cost
    recipe = Recipe(Labelling(clip_seconds=1.0), tracking, training=Training(steps=4), rounds=1)
    images = [image for image, _ in Street(100, frame_count=45).frames()]
    with tempfile.TemporaryDirectory() as folder, farread.Client() as client:
        write_video(video := Path(folder, "smoke-test.mp4"), images, FRAMES_PER_SECOND)
        job_id, reason = client.submit(video, recipe=recipe, progress=False).id, ""
        for job in client.watch(job_id):
            if job.reason != reason:
                print(reason := job.reason, flush=True)
        if job.state != pb.JOB_STATE_SUCCEEDED or job.set_aside_count:
            sys.exit(describe(job))
        client.pull(job_id, run := Path(folder, "run"), progress=False)
        client.delete(job_id)
        if not (found := farread.load(run / "student")(images[30])):
            sys.exit("the student finds no text")
    print(f"Passed: {', '.join(s.title for s in job.stages)}. Read: {found[0].text!r}")


if __name__ == "__main__":
    main("--carriers" in sys.argv)
