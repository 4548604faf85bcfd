import itertools
import os
from collections import Counter
from contextlib import suppress

import pytest
from charts import CHART, EVERY_OPTION, helm, render
from control_plane import control_plane
from rig import until
from support import run_farread

A6000 = "NVIDIA-RTX-A6000"
numbers = itertools.count()


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with control_plane(tmp_path_factory.mktemp("cluster")) as cluster:
        cluster.add_node("cpu")
        cluster.add_node("t4", "Tesla-T4", cards=4)
        cluster.add_node("cordoned", A6000, cards=8, unschedulable=True)
        cluster.add_node(
            "reserved", A6000, cards=8, taints=[{"key": "team", "effect": "NoSchedule"}]
        )
        yield cluster


class Release:
    def __init__(self, cluster):
        self.cluster, self.namespace = cluster, f"test-{next(numbers)}"
        labels = {"pod-security.kubernetes.io/enforce": "restricted"}
        cluster.call(
            "POST", "/api/v1/namespaces", {"metadata": {"name": self.namespace, "labels": labels}}
        )
        for name in ("redis", "minio"):
            claim = {"namespace": self.namespace, "name": f"data-farread-{name}-0"}
            spec = {
                "capacity": {"storage": "1Ti"},
                "accessModes": ["ReadWriteOnce"],
                "claimRef": claim,
            }
            volume = {
                "metadata": {"generateName": "disk-"},
                "spec": spec | {"hostPath": {"path": "/none"}},
            }
            cluster.call("POST", "/api/v1/persistentvolumes", volume)

    def helm(self, verb, *more, **options):
        return helm(
            verb,
            "farread",
            *more,
            "-n",
            self.namespace,
            kubeconfig=self.cluster.kubeconfig,
            **options,
        )

    def list(self, kind, api="api/v1"):
        found = self.cluster.call("GET", f"/{api}/namespaces/{self.namespace}/{kind}")["items"]
        return {one["metadata"]["name"].removeprefix("farread-"): one for one in found}

    def replicas(self, service):
        return self.list("deployments", "apis/apps/v1")[service]["spec"]["replicas"]

    def places(self, image=""):
        """How many pods of each service each node has. Those that fit nowhere are "pending"."""
        places = Counter()
        for pod in self.list("pods").values():
            is_stuck = any(
                c.get("reason") == "Unschedulable" for c in pod["status"].get("conditions", ())
            )
            if pod["spec"]["containers"][0]["image"].endswith(image):
                service = pod["metadata"]["labels"]["app.kubernetes.io/component"]
                places[service, pod["spec"].get("nodeName", is_stuck and "pending")] += 1
        return places

    def settles(self, expected, image=""):
        with suppress(AssertionError):
            until(lambda: self.places(image) == expected, 60)
        assert self.places(image) == expected

    def scale(self, *arguments):
        environment = os.environ | {"KUBECONFIG": str(self.cluster.kubeconfig)}
        return run_farread("scale", *arguments, "--namespace", self.namespace, env=environment)


@pytest.fixture
def release(cluster):
    yield (release := Release(cluster))
    release.helm("uninstall", "--ignore-not-found")
    cluster.call("DELETE", "/api/v1/nodes/a6000", missing_ok=True)
    until(
        lambda: (
            not any(pod["metadata"].get("ownerReferences") for pod in release.list("pods").values())
        )
    )


TWO_COTRACKERS = {"models.allowCoTracker": True, "services.points.replicas": 2}


def layout(gpu="a6000", **changes):
    places = {name: {"cpu": 1} for name in ("gateway", "redis", "minio")}
    places |= {"points": {"cpu": 4}, "fusion": {"cpu": 2}}
    places |= {name: {gpu: 1} for name in ("detection", "carrier", "training")} | changes
    return {(name, node): n for name, nodes in places.items() for node, n in nodes.items()}


def test_install_upgrade_with_no_spare_gpu_roll_back_and_uninstall(cluster, release):
    cluster.add_node("a6000", A6000, cards=3)
    assert "farread submit drive.mp4 --wait" in release.helm("install", CHART).stdout
    release.settles(layout())
    credentials = release.list("secrets")["credentials"]["data"]
    ours = {place: n for place, n in layout().items() if place[0] not in ("redis", "minio")}

    release.helm("upgrade", CHART, values={"image.tag": "next"})
    release.settles(ours, image=":next")
    release.helm("rollback")
    release.settles(ours, image="-cuda")

    release.helm("uninstall")
    release.settles({})
    assert set(release.list("persistentvolumeclaims")) == {
        "data-farread-redis-0",
        "data-farread-minio-0",
    }
    release.helm("install", CHART)
    assert release.list("secrets")["credentials"]["data"] == credentials


def test_a_tracker_beyond_the_last_gpu_stays_pending_until_scale_makes_them_fit(cluster, release):
    cluster.add_node("a6000", A6000, cards=4)
    release.helm("install", CHART, values=TWO_COTRACKERS)
    until(
        lambda: (
            sum(n for (_, node), n in release.places().items() if node == "pending") == 1
            and release.places().total() == 10
            and all(node for _, node in release.places())
        )
    )
    assert sum(n for (_, node), n in release.places().items() if node == "a6000") == 4
    done = release.scale("points", "--per-gpu", "2")
    assert "GPUs: 4 on 1 nodes, for 4 pods. Wanted: 8." in done.stdout, done.stderr
    assert "from 2 to 1." in done.stdout
    release.settles(layout(points={"a6000": 1}))
    release.helm(
        "upgrade", CHART, values={"models.allowCoTracker": True, "services.points.replicas": 3}
    )
    release.settles(layout(points={"a6000": 1, "pending": 2}))


def test_trackers_share_time_sliced_cards_and_an_upgrade_keeps_their_number(cluster, release):
    cluster.add_node("a6000", f"{A6000}-SHARED", cards=2, slices=5)
    release.helm("install", CHART, values=(values := TWO_COTRACKERS))
    stranger = {"name": "other", "image": "none", "resources": {"limits": {"nvidia.com/gpu": "2"}}}
    pod = {"metadata": {"name": "other"}, "spec": {"nodeName": "a6000", "containers": [stranger]}}
    cluster.call("POST", "/api/v1/namespaces/default/pods", pod)
    assert (
        "Would scale farread-points from 2 to 5."
        in release.scale("points", "--per-gpu", "3", "--dry-run").stdout
    )
    assert release.replicas("points") == 2
    cluster.call("DELETE", "/api/v1/namespaces/default/pods/other?gracePeriodSeconds=0")
    assert release.scale("points", "--per-gpu", "3").returncode == 0
    release.settles(layout(points={"a6000": 6}))
    release.helm("upgrade", CHART, values=values | {"services.fusion.replicas": 3})
    assert (release.replicas("points"), release.replicas("fusion")) == (6, 3)


def test_trackers_that_take_no_gpu_scale_by_the_cards_and_stay_on_cpu_nodes(cluster, release):
    release.helm("install", CHART)
    refusal = release.scale("points", "--per-gpu", "2")
    assert (refusal.returncode, f"no ready node offers {A6000}" in refusal.stderr) == (2, True)
    cluster.add_node("a6000", A6000, cards=3)
    assert "takes no GPU" in release.scale("points", "--per-gpu", "2").stdout
    release.settles(layout(points={"cpu": 6}))


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("cpu", layout("cpu", points={"cpu": 2})),
        ("one-gpu", layout("cpu", training={"t4": 1}, points={"cpu": 1}, fusion={"cpu": 1})),
    ],
)
def test_the_smaller_values_files_need_no_a6000(release, name, expected):
    release.helm("install", CHART, "-f", CHART / f"values-{name}.yaml")
    release.settles(expected)


def test_with_every_option_an_upgrade_leaves_kedas_replicas_alone(cluster, release):
    for group, version, kind in (
        ("keda.sh", "v1alpha1", "ScaledObject"),
        ("monitoring.coreos.com", "v1", "ServiceMonitor"),
    ):
        schema = {
            "openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}
        }
        names = {"kind": kind, "plural": f"{kind.lower()}s"}
        versions = [{"name": version, "served": True, "storage": True, "schema": schema}]
        spec = {"group": group, "scope": "Namespaced", "names": names, "versions": versions}
        definition = {"metadata": {"name": f"{names['plural']}.{group}"}, "spec": spec}
        cluster.call("POST", "/apis/apiextensions.k8s.io/v1/customresourcedefinitions", definition)
        until(
            lambda g=group, v=version: cluster.call("GET", f"/apis/{g}/{v}", missing_ok=True).get(
                "resources"
            )
        )
    release.helm("install", CHART, values=EVERY_OPTION)
    path = f"/apis/apps/v1/namespaces/{release.namespace}/deployments/farread-points/scale"
    cluster.call("PATCH", path, {"spec": {"replicas": 0}})
    release.helm("upgrade", CHART, values=EVERY_OPTION | {"image.tag": "next"})
    assert release.replicas("points") == 0
    assert len(release.list("scaledobjects", "apis/keda.sh/v1alpha1")) == 5
    assert "KEDA scales points" in release.scale("points", "--per-gpu", "1").stderr
    smoke = render()["Pod", "smoke"] | {"metadata": {"name": "smoke"}}
    cluster.call("POST", f"/api/v1/namespaces/{release.namespace}/pods?dryRun=All", smoke)
