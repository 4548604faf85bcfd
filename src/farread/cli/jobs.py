"""How jobs are shown in the terminal."""

from collections.abc import Sequence

from tqdm import tqdm

from farread.cli.terminal import printable
from farread.report.verdicts import HEADLINES
from farread.v1 import gateway_pb2 as pb


def describe(job: pb.Job, next_step: str = "") -> str:
    lines = [
        f"Job {job.id}: {_state(job)}",
        f"Stored: {_size(job.video_bytes)} of video and {_size(job.run_bytes)} of results",
        *(f"  {s.title:<15} {int(s.done):>7,} of {s.total:<7,} {s.service}" for s in job.stages),
    ]
    for one in job.set_aside:
        frames = f", frames {one.start_frame + 1} to {one.stop_frame}" if one.stop_frame else ""
        lines.append(f"Set aside: {one.video}{frames}. {one.reason.replace(f' {one.video}:', '')}")
    if more := job.set_aside_count - len(job.set_aside):
        lines.append(f"Set aside: {more:,} more")
    if job.verdict:
        lines.append(f"{HEADLINES.get(job.verdict, job.verdict)}: {job.verdict_reason}.")
    steps = {
        pb.JOB_STATE_SUCCEEDED: f"farread pull {job.id} --out run",
        pb.JOB_STATE_CANCELLED: f"farread retry {job.id}   or   farread delete {job.id}",
    }
    if next_step := next_step or steps.get(job.state, ""):
        lines.append(f"Next:    {next_step}")
    return "\n".join(map(printable, lines))


def table(jobs: Sequence[pb.Job]) -> str:
    rows = [("JOB", "VIDEOS", "SIZE", "STATE")]
    rows += [
        (j.id, f"{j.video_count:,}", _size(j.video_bytes + j.run_bytes), _state(j)) for j in jobs
    ]
    return "\n".join(printable("{:<23} {:>7} {:>8}  {}".format(*row)) for row in rows)


def _state(job: pb.Job) -> str:
    name = pb.JobState.Name(job.state).removeprefix("JOB_STATE_").lower()
    aside = f", with {job.set_aside_count:,} set aside" if job.set_aside_count else ""
    return name + aside + (f" ({job.reason})" if job.reason else "")


def _size(count: int) -> str:
    return tqdm.format_sizeof(count, "B")
