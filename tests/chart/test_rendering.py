import tomllib

import kubernetes_validate
import msgspec
import pytest
import yaml
from charts import CHART, EVERY_OPTION, ROOT, helm, pod_of, render

from farread_services.config import Config
from farread_services.orders import NAMES


@pytest.mark.parametrize("values", [{}, EVERY_OPTION], ids=["defaults", "every option"])
def test_every_object_is_valid_and_every_pod_is_locked_down(values):
    helm("lint", "--strict", CHART, values=values)
    for (kind, _), thing in render(values=values).items():
        if kind not in ("ScaledObject", "ServiceMonitor"):
            kubernetes_validate.validate(thing, "1.34", strict=True)
        if kind in ("Deployment", "StatefulSet", "Pod"):
            (container,) = pod_of(thing)["containers"]
            assert pod_of(thing)["automountServiceAccountToken"] is False
            assert container["securityContext"]["readOnlyRootFilesystem"] is True
            assert {"cpu", "memory"} <= container["resources"]["limits"].keys()


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        ({"services.points.replica": 2}, "replica"),
        ({"services.pionts.replicas": 2}, "pionts"),
        ({"services.gateway.replicas": 2}, "gateway"),
        ({"services.fusion.resources.limits.memory": "4GB"}, "memory"),
        ({"minio.size": 500}, "size"),
        ({"gpu.products": [""]}, "products"),
        ({"image.target": "cpu"}, "values-cpu.yaml"),
        ({"models.volumeClaim": "m", "models.teacher": "teacher"}, "/models/teacher"),
        ({"image.repository": "registry:5000/farread:0.1.0"}, "repository"),
        ({"image.repository": ""}, "set image.repository"),
        ({"ingress.enabled": True, "ingress.host": "a.invalid"}, "set ingress.tlsSecret"),
    ],
)
def test_a_mistake_in_the_values_fails_the_install(values, cause):
    done = helm("template", "farread", CHART, values=values, check=False)
    assert (done.returncode, cause in done.stderr) == (1, True)


def test_outside_stores_replace_the_charts_and_every_setting_is_one_that_the_code_reads():
    objects = render(values=EVERY_OPTION | {"models.allowCoTracker": True})
    assert "StatefulSet" not in {kind for kind, _ in objects}
    env = {
        one["name"]: one for one in pod_of(objects["Deployment", "points"])["containers"][0]["env"]
    }
    known = {field.encode_name for field in msgspec.structs.fields(Config)}
    assert {name for name in env if name.startswith(("FARREAD", "AWS"))} <= known | {
        "FARREAD_DEVICE"
    }
    assert env["FARREAD_DEVICE"]["value"] == "cuda"
    assert env["FARREAD_REDIS_URL"]["valueFrom"]["secretKeyRef"] == {"name": "redis", "key": "url"}
    assert env["FARREAD_OTHER_TEACHERS"]["value"] == "a=/models/a,b=/models/b"
    assert env["HF_HUB_OFFLINE"]["value"] == "1"


def test_an_empty_list_of_peers_closes_a_port_rather_than_opening_it():
    objects = render(values={"networkPolicy.grpcFrom": [], "networkPolicy.metricsFrom": []})
    for name in (*NAMES, "redis", "minio"):
        for rule in objects["NetworkPolicy", name]["spec"]["ingress"]:
            (peer,) = rule["from"]
            assert peer["podSelector"]["matchLabels"]["app.kubernetes.io/instance"] == "farread"


def test_the_chart_names_the_packages_version():
    version = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"]
    assert yaml.safe_load((CHART / "Chart.yaml").read_text())["appVersion"] == version
