"""A stack of real processes, with what tests need to look into it and to disturb it."""

import io
import json
import signal
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import grpc
import pytest
from minio import Minio

import farread
from farread.recipe import Labelling, Recipe, Training
from farread.v1 import gateway_pb2 as pb
from farread_services.orders import NAMES
from farread_services.stack.processes import STORES, Stack
from farread_services.stack.settings import address_variable
from farread_services.stack.tools import SERVERS, install_tools

TOOLS = Path(__file__).parents[2] / ".tools/servers"
LEASE_SECONDS = 3
RECIPE = Recipe(Labelling(clip_seconds=1.0), training=Training(steps=4), rounds=1)
"""It cuts a test video into three clips."""


class Rig(Stack):
    def __init__(self, folder, **settings):
        self.rigging = folder / "rigging"
        self.rigging.mkdir(parents=True)
        settings = {
            "FARREAD_TEACHER": "builtin",
            "FARREAD_LEASE_SECONDS": str(LEASE_SECONDS),
            "RIGGING": str(self.rigging),
            **settings,
        }
        super().__init__(folder, install_tools(TOOLS, SERVERS), settings)
        self.token = self.settings["FARREAD_TOKEN"]
        self.metadata = [("authorization", f"Bearer {self.token}")]
        self.login = [
            self.settings[f"AWS_{name}"] for name in ("ACCESS_KEY_ID", "SECRET_ACCESS_KEY")
        ]
        self.s3_address = self.settings["FARREAD_S3_URL"].removeprefix("http://")
        self.s3 = Minio(self.s3_address, *self.login, secure=False)

    def start(self, name):
        super().start(name, [str(Path(__file__).with_name("rigged.py"))])

    def ensure(self, names=(*STORES, *NAMES)):
        for name in names:
            if name not in self.processes or name in self.ended():
                self.start(name)
        self.wait_until_ready(name for name in names if name in NAMES)

    def replica(self, service, wait=True):
        """Another stack of that one process, which shares this one's Redis and bucket."""
        shared = {k: v for k, v in self.settings.items() if not k.endswith(("_SERVER", "_METRICS"))}
        other = Rig(Path(tempfile.mkdtemp(dir=self.folder)), **shared)
        if service is not None:
            other.start(service)
            other.wait_until_ready([service] if wait else [])
        return other

    def kill(self, name):
        self.stop(name, how=signal.SIGKILL)

    def client(self):
        return farread.Client(self.settings["FARREAD_SERVER"], self.token)

    def channel(self, service):
        options = [("grpc.max_receive_message_length", -1), ("grpc.use_local_subchannel_pool", 1)]
        return grpc.insecure_channel(self.settings[address_variable(service)], options)

    @contextmanager
    def holding(self, title):
        """Gives a function that waits until such a task is under way."""
        (hold := self.rigging / f"hold-{title}").touch()
        held = self.rigging / f"held-{title}"
        try:
            yield lambda: (held.unlink(missing_ok=True), until(held.exists))
        finally:
            hold.unlink()

    def events(self, service, job_id, message):
        lines = self.log_of(service).read_text().splitlines()
        entries = (json.loads(line) for line in lines if job_id in line)
        return [entry for entry in entries if entry["message"] == message]

    def keys(self, prefix):
        return {one.object_name for one in self.s3.list_objects("farread", prefix, recursive=True)}

    def put(self, key, content, **options):
        self.s3.put_object("farread", key, io.BytesIO(content), len(content), **options)

    def get(self, key):
        return self.s3.get_object("farread", key).read()

    def redis(self, *command):
        url = self.settings["FARREAD_REDIS_URL"].replace("//:", "//default:")
        cli = [TOOLS / "bin/redis-cli", "--no-auth-warning", "-u", url]
        return subprocess.check_output([*cli, *command], text=True).split()


def until(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
    return result


def ended(client, job):
    until(lambda: client.get(job.id).state not in (pb.JOB_STATE_RUNNING, pb.JOB_STATE_PAUSED), 180)
    return client.get(job.id)


def succeeded(client, job):
    job = ended(client, job)
    assert (job.state, job.reason, job.set_aside_count) == (pb.JOB_STATE_SUCCEEDED, "", 0)
    return job


def exported(run, out):
    return {path.relative_to(out): path.read_bytes() for path in farread.export(run, out)}


@contextmanager
def refused(code, cause=""):
    with pytest.raises(grpc.RpcError) as caught:
        yield
    assert caught.value.code().name == code, caught.value.details()
    assert cause in caught.value.details()
