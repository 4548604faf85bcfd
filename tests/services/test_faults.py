import hashlib
import json
import shutil
import threading
import time

import pytest
import safetensors.numpy
from minio import MinioAdmin
from minio.credentials import StaticProvider
from msgspec import structs
from rig import LEASE_SECONDS, RECIPE, Rig, ended, exported, succeeded, until
from support import read_xml, run_farread

import farread
from farread.recipe import Labelling, Reading, Tracking, Training
from farread.run.store import FolderStore
from farread.run.tasks import StoredStudent
from farread.v1 import gateway_pb2 as pb
from farread.v1.gateway_pb2_grpc import GatewayServiceStub
from farread_services.gateway.uploads import PART_BYTES
from farread_services.workers.attempts import MAX_ATTEMPTS


@pytest.mark.parametrize(
    ("victim", "title"),
    [
        ("detection", "Detecting"),
        ("points", "Tracking"),
        ("fusion", "Labelling"),
        ("gateway", "Tracking"),
        ("redis", "Tracking"),
        ("minio", "Tracking"),
    ],
)
def test_a_job_outlives_a_kill_in_mid_task(rig, label, check_labels, victim, title):
    with rig.holding(title) as wait:
        job = label()
        wait()
        rig.kill(victim)
    time.sleep(1)
    rig.ensure()
    check_labels(job)


def test_a_job_outlives_a_kill_of_its_carrier_worker(rig, client, video, label, tmp_path):
    recipe = structs.replace(RECIPE, tracking=Tracking(carrier_calls=4))
    with rig.holding("Carriers") as wait:
        job = label(recipe=recipe)
        wait()
        rig.kill("carrier")
    rig.start("carrier")
    client.pull(succeeded(client, job).id, tmp_path / "there", progress=False)
    farread.label(video, tmp_path / "here", teacher="builtin", recipe=recipe, progress=False)
    assert exported(tmp_path / "there", tmp_path / "a") == exported(
        tmp_path / "here", tmp_path / "b"
    )
    assert max(event["attempt"] for event in rig.events("carrier", job.id, "done")) == 2


def test_a_job_pauses_without_redis_and_outlives_the_loss_of_its_data(
    rig, client, label, check_labels
):
    with rig.holding("Detecting") as wait:
        job = label()
        wait()
        rig.kill("redis")
        until(lambda: client.get(job.id).reason == "Redis can't be used")
        shutil.rmtree(rig.folder / "redis/appendonlydir")
        (rig.folder / "redis/dump.rdb").unlink(missing_ok=True)
        rig.start("redis")
    check_labels(job)


def test_a_job_goes_on_in_a_new_stack_from_a_backup_in_plain_files(
    rig, client, label, local_labels, tmp_path
):
    with rig.holding("Labelling") as wait:
        job = label()
        wait()
        keys = {key for key in rig.keys("") if job.id in key} | rig.keys("farread/videos/")
        backup = {key: rig.get(key) for key in keys}
        client.cancel(job.id)
    new = Rig(tmp_path / "new")
    try:
        new.ensure(["redis", "minio", "gateway"])
        for key, content in backup.items():
            new.put(key, content)
        new.stop("gateway")
        new.ensure(["gateway", "detection", "points", "fusion"])
        with new.client() as restored:
            restored.pull(succeeded(restored, job).id, tmp_path / "run", progress=False)
    finally:
        new.close()
    assert exported(tmp_path / "run", tmp_path / "labels") == local_labels


def test_a_full_store_pauses_a_job_with_the_reason(rig, client, label, check_labels):
    admin = MinioAdmin(
        endpoint=rig.s3_address, credentials=StaticProvider(*rig.login), secure=False
    )
    try:
        with rig.holding("Tracking") as wait:
            job = label()
            wait()
            admin.bucket_quota_set("farread", 1)
        until(lambda: client.get(job.id).state == pb.JOB_STATE_PAUSED)
        assert "paused (the store is full)" in run_farread("status", job.id).stdout
    finally:
        admin.bucket_quota_set("farread", 0)
    check_labels(job)


def test_an_upload_goes_on_where_a_killed_gateway_left_it(rig, client, gateway, video, tmp_path):
    content = video.read_bytes().ljust(2 * PART_BYTES + 5, b"\0")
    (path := tmp_path / "long.mp4").write_bytes(content)
    sha256, killed = hashlib.sha256(content).hexdigest(), threading.Event()

    def pieces():
        yield pb.UploadRequest(
            sha256=sha256, size_bytes=len(content), data=content[: PART_BYTES + 9]
        )
        killed.wait()

    call = gateway.Upload.future(pieces(), metadata=rig.metadata)
    (part,) = until(lambda: rig.keys(f"farread/uploads/{sha256}/"))
    rig.kill("gateway")
    killed.set()
    assert call.exception()
    rig.ensure()
    with rig.channel("gateway") as channel:
        so_far = GatewayServiceStub(channel).GetUpload(
            pb.GetUploadRequest(sha256=sha256), metadata=rig.metadata
        )
    assert so_far.received_bytes == PART_BYTES
    job = client.submit(path, label_only=True, progress=False)
    assert rig.get(f"farread/videos/{sha256}") == content
    assert part not in rig.keys("farread/uploads/")
    client.delete(job.id)


def test_training_resumes_from_its_last_checkpoint(rig, client, label, tmp_path):
    job = label(
        label_only=False,
        recipe=structs.replace(
            RECIPE, training=Training(steps=40, batch_size=4), reading=Reading(step_share=0)
        ),
    )
    state = until(lambda: [c.name for c in client.checkpoints(job.id) if "state" in c.name])[0]
    rig.kill("training")
    key = f"jobs/{job.id}/{state}"
    saved = safetensors.numpy.load(rig.get(key))
    assert 0 < len(saved["losses"]) < 40
    saved["losses"] = saved["losses"] * 0 + 77  # a mark that starting anew would lose
    rig.put(key, safetensors.numpy.save(saved))
    rig.start("training")
    client.pull(succeeded(client, job).id, run := tmp_path / "run", progress=False)
    (path,) = run.glob("artifacts/students/*")
    losses = FolderStore(path.parent).load(path.name, StoredStudent).losses
    assert (len(losses), losses.count(77)) == (40, len(saved["losses"]))


def test_a_task_that_outlasts_its_lease_runs_once(rig, client, label):
    spare = rig.replica("detection")
    try:
        with rig.holding("Detecting") as wait:
            job = label(recipe=structs.replace(RECIPE, labelling=Labelling()))
            wait()
            time.sleep(2.5 * LEASE_SECONDS)
        succeeded(client, job)
    finally:
        spare.close()
    assert (
        len(
            [
                *rig.events("detection", job.id, "started"),
                *spare.events("detection", job.id, "started"),
            ]
        )
        == 1
    )


def test_sigterm_hands_work_back_at_once_and_costs_no_attempt(rig, label, check_labels):
    with rig.holding("Detecting") as wait:
        job = label()
        wait()
        process = rig.processes["detection"]
        rig.stop("detection")
    assert process.returncode == 0
    assert len(rig.events("detection", job.id, "handed back")) == 1
    assert rig.redis("xpending", "streaq:detection:queues:normal", "workers")[0] == "0"
    rig.start("detection")
    check_labels(job)
    assert {event["attempt"] for event in rig.events("detection", job.id, "done")} == {1}


@pytest.mark.parametrize(
    ("kind", "cause"),
    [("crash", "the worker died"), ("raise", "RuntimeError: no luck with [secret]")],
)
def test_a_clip_that_always_fails_is_set_aside_until_a_retry(
    rig, client, label, check_labels, tmp_path, kind, cause
):
    (rigged := rig.rigging / f"{kind}-Tracking").write_text("0")
    job = label()
    until(lambda: [rig.start(name) for name in rig.ended()] == [] and client.get(job.id).set_aside)
    job = ended(client, job)
    assert job.state == pb.JOB_STATE_SUCCEEDED
    reason = f"Tracking: {cause}, in {MAX_ATTEMPTS} attempts"
    assert list(job.set_aside) == [pb.SetAside(video="street_0.mp4", stop_frame=15, reason=reason)]
    assert rig.login[1] not in rig.log_of("points").read_text()
    client.pull(job.id, tmp_path / "partial", progress=False)
    (labels,) = farread.export(tmp_path / "partial", tmp_path / "labels")
    assert min(number for number, found in read_xml(labels).items() if found) == 16
    rigged.unlink()
    check_labels(client.retry(job.id))


def test_an_object_that_changes_under_a_job_is_set_aside(rig, client, streets, label):
    first, second, *_ = streets
    rig.put("changing/a.mp4", second.read_bytes())
    with rig.holding("Indexing") as wait:
        job = label(first, objects="changing/a.mp4")
        wait()
        rig.put("changing/a.mp4", first.read_bytes())
    job = ended(client, job)
    assert job.state == pb.JOB_STATE_SUCCEEDED
    assert [(one.video, "has been changed" in one.reason) for one in job.set_aside] == [
        ("changing/a.mp4", True)
    ]


def test_cancel_stops_running_work_and_leaves_nothing_in_redis(rig, client, label, check_labels):
    with rig.holding("Detecting") as wait:
        job = label()
        wait()
        assert client.cancel(job.id).state == pb.JOB_STATE_CANCELLED
        until(lambda: rig.events("detection", job.id, "handed back"), seconds=5)
    until(lambda: not [key for key in rig.redis("keys", f"*{job.id}*") if ":results:" not in key])
    assert rig.redis("xlen", "streaq:detection:queues:normal") == ["0"]
    assert not rig.keys(f"jobs/{job.id}/artifacts/detections/")
    record = json.loads(rig.get(f"farread/records/{job.id}/job.json"))
    assert (record["format_version"], record["state"]) == (1, "cancelled")
    check_labels(client.retry(job.id))


def test_cancel_stops_real_training(rig, client, label):
    job = label(label_only=False, recipe=structs.replace(RECIPE, training=Training(steps=10**6)))
    until(lambda: client.checkpoints(job.id))
    client.cancel(job.id)
    until(
        lambda: not any(job.id in beat for beat in rig.redis("hvals", "farread:workers:training")),
        10,
    )


def test_a_worker_of_another_version_leaves_the_work_until_it_is_replaced(
    rig, client, label, check_labels
):
    rig.stop("points")
    (mark := rig.rigging / "other-version").touch()
    rig.ensure()
    job = label()
    until(
        lambda: client.get(job.id).reason == "no points worker of the gateway's version is running"
    )
    time.sleep(1)
    assert not rig.events("points", job.id, "started")
    mark.unlink()
    rig.stop("points")
    rig.start("points")
    check_labels(job)


def test_a_worker_that_the_store_refuses_says_so_and_takes_no_work(rig):
    spare = rig.replica(None)
    spare.settings["AWS_SECRET_ACCESS_KEY"] = "not-the-secret"
    spare.start("fusion")
    process = spare.processes["fusion"]
    try:
        until(lambda: "SignatureDoesNotMatch" in spare.log_of("fusion").read_text())
        assert spare.health("fusion") == "NOT_SERVING"
    finally:
        spare.close()
    assert process.returncode == 0


def test_a_second_gateway_waits_for_the_first_to_go(rig):
    spare = rig.replica("gateway", wait=False)
    try:
        until(lambda: spare.health("gateway") == "NOT_SERVING")
        time.sleep(LEASE_SECONDS)
        assert spare.health("gateway") == "NOT_SERVING"
        rig.stop("gateway")
        spare.wait_until_ready(["gateway"])
    finally:
        spare.close()
