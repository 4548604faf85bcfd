"""The commands that speak to a gateway. Each gives its exit status."""

import shlex
import sys
from contextlib import ExitStack
from json import dumps
from typing import Any

from google.protobuf.json_format import MessageToDict

from farread.cli.jobs import describe, table
from farread.cli.terminal import printable
from farread.client.jobs import UNFINISHED, Client
from farread.errors import InputError
from farread.progress import progress_bar
from farread.v1 import gateway_pb2 as pb


def submit(wait: bool = False, **options: Any) -> int:
    with Client() as client:
        job = client.submit(**options)
        print(job.id, flush=True)
        if not wait:
            print(f"Next:    farread status {job.id} --wait", file=sys.stderr)
            return 0
        job = _follow(client, job.id)
    print(describe(job), file=sys.stderr)
    return _status_of(job)


def status(job: str | None = None, json: bool = False, wait: bool = False) -> int:
    if wait and job is None:
        raise InputError("--wait needs a JOB")
    with Client() as client:
        if job is None:
            jobs = list(client.jobs())
            print(dumps([_as_data(one) for one in jobs], indent=2) if json else table(jobs))
            return 0
        found = _follow(client, job) if wait else client.get(job)
    print(dumps(_as_data(found), indent=2) if json else describe(found))
    return _status_of(found) if wait else 0


def cancel(job: str) -> int:
    with Client() as client:
        print(describe(client.cancel(job)))
    return 0


def retry(job: str) -> int:
    with Client() as client:
        print(describe(client.retry(job)))
    return 0


def delete(job: str) -> int:
    with Client() as client:
        client.delete(job)
    print(f"Deleted {job}")
    return 0


def pull(job: str, out: str) -> int:
    with Client() as client:
        found = client.pull(job, out)
    run = printable(shlex.quote(out))
    if found.verdict == "better":
        next_step = f"farread detect VIDEO --model {run}/student --out found"
    elif found.verdict:
        next_step = f"read {run}/report.html"
    elif found.state == pb.JOB_STATE_SUCCEEDED:
        next_step = f"farread train {run}   or   farread export {run} --out labels"
    else:
        next_step = f"farread learn VIDEO... --out {run}   goes on with it here"
    print(describe(found, next_step))
    return 0


def _follow(client: Client, job_id: str) -> pb.Job:
    """Show a bar for the first stage that has work left, until the job has ended."""
    title, reason = "", ""
    with ExitStack() as bar:
        for job in client.watch(job_id):
            if job.reason != reason and job.state in UNFINISHED:
                bar.close()
                title, reason = "", job.reason
                print(f"Waiting: {printable(reason)}" if reason else "Going on.", file=sys.stderr)
            stage = next((stage for stage in job.stages if stage.done < stage.total), None)
            if stage is not None and not reason and job.state in UNFINISHED:
                if stage.title != title:
                    bar.close()
                    advance_to = bar.enter_context(
                        progress_bar(title := stage.title, stage.total, True)
                    )
                advance_to(stage.done)
    return job


def _status_of(job: pb.Job) -> int:
    return int(job.state != pb.JOB_STATE_SUCCEEDED)


def _as_data(job: pb.Job) -> dict[str, Any]:
    return MessageToDict(
        job, always_print_fields_with_no_presence=True, preserving_proto_field_name=True
    )
