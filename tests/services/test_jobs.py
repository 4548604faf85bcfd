import json
import re
import shutil
import urllib.request

import cv2
import numpy as np
import pytest
from footage import encode
from msgspec import structs
from rig import RECIPE, ended, exported, refused, succeeded, until
from support import open_frames, read_xml, run_farread

import farread
from farread.recipe import Labelling
from farread.run.folder import RunFolder
from farread.v1 import gateway_pb2 as pb
from farread_services.orders import NAMES


def test_a_video_spreads_over_clips_and_gets_the_local_runs_labels(
    rig, label, check_labels, local_labels
):
    check_labels(job := label())
    assert b"".join(local_labels.values()).count(b"<object") > 100
    assert len({event["clip"] for event in rig.events("detection", job.id, "done")}) == 3


def test_an_object_in_the_bucket_gets_them_too_and_outlives_the_job(
    rig, client, video, label, check_labels
):
    rig.put(key := f"videos/{video.name}", video.read_bytes())
    rig.put("videos/notes.txt", b"not a video")
    check_labels(job := label([], objects="videos/"))
    rig.put(note := f"jobs/{job.id}/notes.txt", b"mine")
    client.delete(job.id)
    assert rig.keys(f"jobs/{job.id}/") | rig.keys(f"farread/records/{job.id}/") == {note}
    assert rig.get(key) == video.read_bytes()
    with pytest.raises(farread.InputError, match="no such job"):
        client.get(job.id)


def test_a_folder_of_frames_gets_the_local_runs_labels(client, video, label, tmp_path):
    (frames := tmp_path / "frames").mkdir()
    for index, image in open_frames(video).read(range(20, 35)):
        cv2.imwrite(str(frames / f"{index}.png"), image)
    job = label(frames)
    farread.label(frames, tmp_path / "here", teacher="builtin", recipe=RECIPE, progress=False)
    client.pull(succeeded(client, job).id, tmp_path / "there", progress=False)
    assert exported(tmp_path / "there", tmp_path / "a") == exported(
        tmp_path / "here", tmp_path / "b"
    )


def test_a_dashcams_card_with_a_mask_and_a_bad_file_gets_the_local_runs_labels(
    rig, client, video, label, tmp_path
):
    images = [image for _, image in open_frames(video).read(range(24))]
    for number, part in enumerate((images[:9], images[9:])):
        encode(tmp_path / f"card/{number}.mp4", part)
    (tmp_path / "card/2.mp4").touch()
    rig.put("card/3.mp4", b"not a video")
    options = {"recipe": RECIPE, "mask": "top=20%"}
    job = client.wait(label(tmp_path / "card", objects="card/", **options).id)
    assert job.state == pb.JOB_STATE_SUCCEEDED
    assert [one.video for one in job.set_aside] == ["card/3.mp4"]
    farread.label(
        tmp_path / "card", tmp_path / "here", teacher="builtin", progress=False, **options
    )
    client.pull(job.id, there := tmp_path / "there", progress=False)
    assert exported(there, tmp_path / "a") == exported(tmp_path / "here", tmp_path / "b")
    assert [(one.path, one.reason) for one in RunFolder(there).read_job().skipped] == [
        ("2.mp4", "the file is empty"),
        ("card/3.mp4", "Indexing: the file is not a video"),
    ]


def test_from_submit_to_a_pulled_student_that_detects(rig, client, streets, tmp_path):
    first, second, *_ = streets
    (tmp_path / "r.toml").write_text("[training]\nsteps = 4\nbatch_size = 4")
    done = run_farread(
        "submit", first, "--holdout", second, "--recipe", "r.toml", "--wait", cwd=tmp_path
    )
    assert done.returncode == 0, done.stderr
    job_id = done.stdout.removesuffix("\n")
    status = json.loads(run_farread("status", job_id, "--json").stdout)
    assert status["state"] == "JOB_STATE_SUCCEEDED"
    assert status["verdict"]
    assert job_id in run_farread("status").stdout
    assert len(rig.events("training", job_id, "started")) == 5  # two rounds, reader, test, report

    run = tmp_path / "run"
    assert run_farread("pull", job_id, "--out", run).returncode == 0
    files = [path for path in run.rglob("*") if path.is_file()]
    assert sum(path.stat().st_size for path in files) == int(status["run_bytes"])
    assert int(status["video_bytes"]) == first.stat().st_size + second.stat().st_size
    assert (
        rig.get(f"jobs/{job_id}/student/detector.onnx")
        == (run / "student/detector.onnx").read_bytes()
    )
    assert len(rig.events("detection", job_id, "done")) == 4  # two clips in two rounds
    here = farread.learn(
        first, tmp_path / "here", holdout=second, teacher="builtin", recipe=tmp_path / "r.toml"
    )
    assert exported(run, tmp_path / "a") == exported(here.run, tmp_path / "b")
    (found,) = farread.detect(first, tmp_path / "found", model=run / "student", progress=False)
    assert any(read_xml(found).values())

    checkpoints = client.checkpoints(job_id)
    assert [c.name.rpartition("/")[2] for c in sorted(checkpoints, key=lambda c: c.name[-6:])] == [
        f"step-{n}.onnx" for n in (2, 3, 4, 6, 7, 8)
    ]
    client.download(job_id, checkpoints[0], tmp_path / "early.onnx")
    assert farread.load(tmp_path / "early.onnx", reader="builtin")(open_frames(first).at(30))


def test_a_job_trains_from_earlier_jobs_labels_without_labelling_again(
    rig, client, streets, label, tmp_path
):
    earlier = [succeeded(client, label(path, request_key="")).id for path in list(streets)[:2]]
    job = succeeded(client, client.submit(from_jobs=earlier, recipe=RECIPE))
    assert job.video_count == 2
    assert job.verdict
    assert not rig.events("detection", job.id, "started") + rig.events("points", job.id, "started")

    client.pull(earlier[0], tmp_path / "run", progress=False)
    assert farread.train(tmp_path / "run", progress=False).student.is_dir()
    with pytest.raises(farread.InputError, match=r"run\.json: not the same"):
        client.pull(earlier[0], tmp_path / "run", progress=False)


def test_a_pulled_run_keeps_its_names_when_its_videos_are_named_again(
    client, video, label, tmp_path
):
    client.pull(succeeded(client, label()).id, run := tmp_path / "run", progress=False)
    before = exported(run, tmp_path / "before")
    farread.label(shutil.copy(video, tmp_path / "renamed.mp4"), run, progress=False)
    assert exported(run, tmp_path / "after") == before


def test_a_job_with_nothing_to_learn_from_is_refused(label, video):
    with pytest.raises(farread.InputError, match="every video is held out"):
        label(holdout=video)


def test_pull_mends_a_damaged_copy_and_refuses_a_damaged_original(rig, client, label, tmp_path):
    client.pull((job := succeeded(client, label())).id, run := tmp_path / "run", progress=False)
    path = next(run.glob("artifacts/labels/*"))
    whole = path.read_bytes()
    path.write_bytes(b"rot")
    client.pull(job.id, run, progress=False)
    assert path.read_bytes() == whole

    key = f"jobs/{job.id}/{path.relative_to(run)}"
    noted = rig.s3.stat_object("farread", key).metadata["x-amz-meta-sha256"]
    rig.put(key, whole[:-1] + b"!", metadata={"sha256": noted})
    with pytest.raises(farread.ServiceError, match="does not match its checksum"):
        client.pull(job.id, tmp_path / "again", progress=False)
    assert not (tmp_path / "again/run.json").exists()


def test_a_repeat_makes_no_second_job(rig, client, label):
    with rig.holding("Indexing"):
        keyed, keyless = label(), label(request_key="")
        assert label(request_key="").id == keyless.id != keyed.id
        client.cancel(keyless.id)
        client.cancel(keyed.id)
    assert label().id == keyed.id
    with pytest.raises(farread.InputError, match="asked for something else"):
        label(teacher="small")


def test_jobs_are_listed_in_pages_newest_first(rig, client, gateway, label):
    with rig.holding("Indexing"):
        ours = [client.cancel(label(request_key=f"page {n}").id).id for n in range(3)]
    first = gateway.ListJobs(pb.ListJobsRequest(page_size=2), metadata=rig.metadata)
    rest = gateway.ListJobs(
        pb.ListJobsRequest(page_token=first.next_page_token), metadata=rig.metadata
    )
    listed = [job.id for job in (*first.jobs, *rest.jobs)]
    assert (len(first.jobs), listed[:3]) == (2, ours[::-1])
    assert listed == [job.id for job in client.jobs()]
    with refused("INVALID_ARGUMENT"):
        gateway.ListJobs(pb.ListJobsRequest(page_token="x"), metadata=rig.metadata)


def test_a_video_is_stored_once_until_its_last_job_is_deleted(rig, client, video, label, tmp_path):
    before = rig.keys("farread/videos/")
    (tmp_path / "a.mp4").write_bytes(video.read_bytes() + bytes(8))
    shutil.copy(tmp_path / "a.mp4", tmp_path / "b.mp4")
    jobs = [label(tmp_path / name, request_key=name) for name in ("a.mp4", "b.mp4")]
    for job in jobs:
        assert len(rig.keys("farread/videos/") - before) == 1
        client.delete(job.id)
        assert not rig.keys(f"jobs/{job.id}/")
    assert rig.keys("farread/videos/") == before


def test_a_small_job_does_not_wait_behind_a_large_one(rig, client, streets, label):
    with rig.holding("Detecting") as wait:
        large = label(list(streets), recipe=structs.replace(RECIPE, labelling=Labelling(0.5)))
        wait()
        small = label(request_key="small job")
        until(lambda: len(client.get(small.id).stages) > 1)
    until(lambda: len(rig.events("detection", small.id, "done")) == 3)
    last = rig.events("detection", small.id, "done")[-1]["time"]
    assert sum(event["time"] < last for event in rig.events("detection", large.id, "done")) <= 6
    assert {one.title: one.total for one in client.get(large.id).stages}["Detecting"] == 24
    client.cancel(large.id)
    succeeded(client, small)


def test_footage_with_no_text_fails_the_job_with_the_cause(client, label, tmp_path):
    (tmp_path / "blank").mkdir()
    cv2.imwrite(str(tmp_path / "blank/1.png"), np.zeros((64, 64, 3), np.uint8))
    job = ended(client, label(tmp_path / "blank"))
    assert job.state == pb.JOB_STATE_FAILED
    assert job.reason.startswith("blank: no legible text")
    assert run_farread("status", job.id, "--wait").returncode == 1


def test_metrics_show_the_queue_and_the_work(rig, client, label):
    def metric(service, name):
        address = rig.settings[f"FARREAD_{service.upper()}_METRICS"]
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        page = opener.open(f"http://{address}/metrics").read().decode()
        return float(found[1]) if (found := re.search(rf"^{name} (.*)", page, re.M)) else 0

    frames = metric("detection", 'farread_frames_total{stage="Detecting"}')
    with rig.holding("Detecting"):
        job = label()
        until(lambda: metric("gateway", 'farread_queue_depth{service="detection"}') == 3)
        until(lambda: metric("gateway", 'farread_queue_age_seconds{service="detection"}') > 0.5)
    succeeded(client, job)
    assert metric("detection", 'farread_frames_total{stage="Detecting"}') == frames + 45
    assert metric("detection", 'farread_stage_seconds_sum{stage="Detecting"}') > 0.5
    for service in NAMES:
        for line in rig.log_of(service).read_text().splitlines():
            assert json.loads(line)["service"] == service
