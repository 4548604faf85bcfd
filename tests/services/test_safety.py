import hashlib
import io
import os
import socket

import grpc
import pytest
import trustme
from grpc_reflection.v1alpha.proto_reflection_descriptor_database import (
    ProtoReflectionDescriptorDatabase,
)
from PIL import Image
from rig import Rig, refused, until
from support import run_farread

import farread
from farread.v1 import gateway_pb2 as pb
from farread_services.orders import NAMES

METHODS = dict(zip(NAMES, ("ListJobs", "Detect", "Track", "Carry", "Fuse", "Train"), strict=True))


def upload(rig, gateway, content, **header):
    header = {"sha256": hashlib.sha256(content).hexdigest(), "size_bytes": len(content)} | header
    gateway.Upload(iter([pb.UploadRequest(data=content, **header)]), metadata=rig.metadata)
    return header["sha256"]


class WithToken(grpc.StreamStreamClientInterceptor):
    def __init__(self, metadata):
        self._metadata = metadata

    def intercept_stream_stream(self, continuation, details, requests):
        return continuation(details._replace(metadata=self._metadata), requests)


@pytest.mark.parametrize("service", NAMES)
def test_every_service_needs_the_token_for_all_but_health(rig, service):
    name = f"farread.v1.{service.title()}Service"
    with rig.channel(service) as channel:
        for metadata in (None, [("authorization", f"Bearer {rig.token}x")]):
            with refused("UNAUTHENTICATED"):
                channel.unary_unary(f"/{name}/{METHODS[service]}")(b"", metadata=metadata)
        with refused("UNAUTHENTICATED"):
            ProtoReflectionDescriptorDatabase(channel).get_services()
        known = ProtoReflectionDescriptorDatabase(
            grpc.intercept_channel(channel, WithToken(rig.metadata))
        )
        assert name in known.get_services()
        assert known.FindFileContainingSymbol(name).package == "farread.v1"
    assert rig.health(service) == "SERVING"


def test_a_service_without_a_token_does_not_start(rig):
    settings = {**rig.settings, "FARREAD_TOKEN": ""}
    done = run_farread("serve", "fusion", env=os.environ | settings)
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert "FARREAD_TOKEN" in done.stderr


def test_a_port_alone_means_loopback(rig):
    spare = rig.replica(None)
    port = int(spare.settings["FARREAD_FUSION_SERVER"].rpartition(":")[2])
    spare.settings["FARREAD_FUSION_SERVER"] = f":{port}"
    try:
        spare.start("fusion")
        until(lambda: f"ready on 127.0.0.1:{port}" in spare.log_of("fusion").read_text())
        with socket.socket() as other, pytest.raises(ConnectionRefusedError):
            other.connect(("127.0.0.2", port))
    finally:
        spare.close()


@pytest.mark.parametrize(
    "server", ["gateway.invalid:50051", "http://192.0.2.1:80", "localhost.invalid:1"]
)
def test_a_client_sends_no_token_in_clear_off_loopback(server):
    with pytest.raises(farread.InputError, match="in clear"):
        farread.Client(server, "a-token")


@pytest.mark.parametrize(
    ("request_", "code"),
    [
        *(
            ({"videos": [pb.Video(object_key=key)]}, "INVALID_ARGUMENT")
            for key in (
                "/data/a.mp4",
                "../other/a.mp4",
                "http://video.invalid/a.mp4",
                "none.mp4",
                "",
            )
        ),
        *(
            ({"videos": [pb.Video(object_key=key)]}, "PERMISSION_DENIED")
            for key in ("jobs/", "jobs/1/run.json", "farread/videos/")
        ),
        *(
            ({"videos": [pb.Video(name=name, sha256="0" * 64)]}, "INVALID_ARGUMENT")
            for name in ("../a.mp4", "/a.mp4", "C:\\a.mp4", "")
        ),
        ({"videos": [pb.Video(name="a", sha256="../records")]}, "INVALID_ARGUMENT"),
        ({"videos": [pb.Video(name="a", sha256="0" * 64)]}, "FAILED_PRECONDITION"),
        ({"teacher": "someone/detector"}, "PERMISSION_DENIED"),
        ({"recipe": "[tracking]\ncarrier_model = '/models'"}, "PERMISSION_DENIED"),
        ({"recipe": "paper"}, "PERMISSION_DENIED"),
        ({"recipe": "pyproject.toml"}, "INVALID_ARGUMENT"),
        ({"from_jobs": ["../x"]}, "NOT_FOUND"),
        ({}, "INVALID_ARGUMENT"),
    ],
)
def test_a_request_cannot_name_what_is_not_its_own(rig, gateway, request_, code):
    with refused(code):
        gateway.SubmitJob(pb.SubmitJobRequest(**request_), metadata=rig.metadata)


def test_a_download_cannot_leave_its_run_folder(rig, client, label, tmp_path):
    job = client.cancel(label().id)
    with pytest.raises(farread.InputError, match="no such file"):
        client.download(job.id, f"../../farread/records/{job.id}/job.json", tmp_path / "a")


def test_an_uploaded_playlist_opens_no_other_file_and_no_connection(rig, gateway, video):
    with socket.create_server(("127.0.0.1", 0)) as bait:
        url = f"http://127.0.0.1:{bait.getsockname()[1]}/a.ts"
        for playlist in (
            f"#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n{url}\n#EXT-X-ENDLIST\n",
            f"ffconcat version 1.0\nfile '{video}'\n",
        ):
            named = pb.Video(name="a.m3u8", sha256=upload(rig, gateway, playlist.encode()))
            with refused("INVALID_ARGUMENT", "a.m3u8: the file is not a video"):
                gateway.SubmitJob(pb.SubmitJobRequest(videos=[named]), metadata=rig.metadata)
        bait.setblocking(False)
        with pytest.raises(BlockingIOError):
            bait.accept()


def test_a_picture_over_the_resolution_limit_is_refused(rig, gateway):
    Image.new("1", (9000, 8000)).save(file := io.BytesIO(), "PNG")
    frames = pb.FrameFiles(sha256=[upload(rig, gateway, file.getvalue())])
    with refused("INVALID_ARGUMENT", "9000×8000 is over the limit"):
        gateway.SubmitJob(
            pb.SubmitJobRequest(videos=[pb.Video(name="a", frames=frames)]), metadata=rig.metadata
        )


@pytest.mark.parametrize(
    ("header", "code"),
    [
        ({"sha256": "1" * 64}, "DATA_LOSS"),
        ({"size_bytes": 2**40}, "RESOURCE_EXHAUSTED"),
        ({"size_bytes": 2}, "INVALID_ARGUMENT"),
        ({"size_bytes": 99}, "ABORTED"),
        ({"offset_bytes": 1}, "ABORTED"),
    ],
)
def test_a_bad_upload_stores_nothing(rig, gateway, header, code):
    before = rig.keys("farread/")
    with refused(code):
        upload(rig, gateway, b"never stored", **header)
    assert not {key for key in rig.keys("farread/") - before if "/records/" not in key}


def test_a_gateway_with_tls_and_tight_limits(video, tmp_path):
    authority = trustme.CA()
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(
        pem := tmp_path / "tls.pem"
    )
    limits = {"FARREAD_MAX_UNFINISHED_JOBS": "1", "FARREAD_ABANDON_SECONDS": "2"}
    rig = Rig(tmp_path / "stack", FARREAD_TLS_CERT=str(pem), FARREAD_TLS_KEY=str(pem), **limits)
    address = rig.settings["FARREAD_SERVER"]
    try:
        for name in ("redis", "minio", "gateway"):
            rig.start(name)
        until(lambda: "ready on" in rig.log_of("gateway").read_text())
        with pytest.raises(farread.ServiceError, match="the gateway at"):
            next(farread.Client(f"https://{address}", rig.token).jobs())
        client = farread.Client(f"https://{address}", rig.token, ca_file=tmp_path / "ca.pem")
        job = client.submit(video, progress=False)
        until(lambda: client.get(job.id).reason == "no fusion worker is running")
        with pytest.raises(farread.ServiceError, match="1 jobs are unfinished"):
            client.submit(video, label_only=True, progress=False)

        used = rig.keys("farread/videos/")
        for key in (f"videos/{'1' * 64}", f"uploads/{'2' * 64}/00000", "videos/mine.mp4"):
            rig.put(f"farread/{key}", b"left")
        until(lambda: rig.keys("farread/videos/") == {*used, "farread/videos/mine.mp4"})
        until(lambda: not rig.keys("farread/uploads/"))
    finally:
        rig.close()
