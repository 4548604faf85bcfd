import pytest
from rig import RECIPE, Rig, exported, succeeded

import farread
from farread.v1.gateway_pb2_grpc import GatewayServiceStub


@pytest.fixture(scope="package")
def running_rig(tmp_path_factory):
    rig = Rig(tmp_path_factory.mktemp("stack"), FARREAD_OTHER_TEACHERS="small=builtin")
    yield rig
    rig.close()


@pytest.fixture
def rig(running_rig, monkeypatch):
    """Every process is running, and the command line would speak to it."""
    running_rig.ensure()
    for name in ("FARREAD_SERVER", "FARREAD_TOKEN"):
        monkeypatch.setenv(name, running_rig.settings[name])
    yield running_rig
    for path in running_rig.rigging.iterdir():
        path.unlink()


@pytest.fixture
def client(rig):
    with rig.client() as client:
        yield client


@pytest.fixture
def gateway(rig):
    with rig.channel("gateway") as channel:
        yield GatewayServiceStub(channel)


@pytest.fixture(scope="session")
def video(streets):
    return next(iter(streets))


@pytest.fixture(scope="session")
def local_labels(video, tmp_path_factory):
    folder = tmp_path_factory.mktemp("local")
    farread.label(video, folder / "run", teacher="builtin", recipe=RECIPE, progress=False)
    return exported(folder / "run", folder / "labels")


@pytest.fixture
def label(client, video, request):
    """Submits `video` for labelling, as a job of this test's own."""
    options = {"recipe": RECIPE, "label_only": True, "request_key": request.node.name}
    return lambda videos=video, **more: client.submit(videos, progress=False, **options | more)


@pytest.fixture
def check_labels(client, local_labels, tmp_path):
    """Waits for a job, and checks that it has each label of the local run, once."""

    def check(job):
        client.pull(succeeded(client, job).id, tmp_path / job.id, progress=False)
        assert exported(tmp_path / job.id, tmp_path / f"{job.id}-labels") == local_labels

    return check
