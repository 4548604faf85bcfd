"""`farread scale`: set a service's replicas from the number of GPUs."""

import json
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import kubernetes
import msgspec
import urllib3

from farread.errors import InputError, ServiceError
from farread_services.cluster.gpus import GpuChoice, Object

NAME, RELEASE, COMPONENT = (f"app.kubernetes.io/{x}" for x in ("name", "instance", "component"))
MANAGER = "farread-scale"
RETRIES = 4


def scale(
    service: str,
    per_gpu: int,
    namespace: str = "",
    release: str = "",
    context: str = "",
    dry_run: bool = False,
) -> None:
    if per_gpu < 1:
        raise InputError(f"--per-gpu must be at least 1, not {per_gpu}")
    try:
        kubernetes.config.load_kube_config(context=context or None)
        contexts, current = kubernetes.config.list_kube_config_contexts()
    except kubernetes.config.ConfigException as error:
        raise InputError(f"the kubeconfig can't be used: {error}") from error
    chosen = next((one for one in contexts if one["name"] == context), current)
    namespace = namespace or chosen["context"].get("namespace", "default")
    deployments = _deployments(namespace, release)
    if service not in deployments:
        raise InputError(f"{namespace}: the release has no {service} Deployment")
    target = deployments.pop(service)
    if target["metadata"]["annotations"]["farread/replicas"] == "keda":
        raise InputError(f"KEDA scales {service}; set the chart's services.{service}.maxReplicas")
    count = _count(target, list(deployments.values()), per_gpu)
    name, before = target["metadata"]["name"], target["spec"]["replicas"]
    if not dry_run:
        _set_replicas(namespace, name, count)
    print(f"{'Would scale' if dry_run else 'Scaled'} {name} from {before} to {count}.")


def _deployments(namespace: str, release: str) -> dict[str, Object]:
    """Those of one release, by service."""
    apps = kubernetes.client.AppsV1Api()
    found = _call(apps.list_namespaced_deployment, namespace, label_selector=f"{NAME}=farread")
    ours = [d for d in found["items"] if release in ("", d["metadata"]["labels"][RELEASE])]
    releases = sorted({deployment["metadata"]["labels"][RELEASE] for deployment in ours})
    if not releases:
        raise InputError(f"{namespace}: no such farread release there; name its --namespace")
    if releases[1:]:
        raise InputError(f"{namespace}: it holds {', '.join(releases)}; name one with --release")
    return {deployment["metadata"]["labels"][COMPONENT]: deployment for deployment in ours}


def _count(target: Object, others: list[Object], per_gpu: int) -> int:
    """Prints how it gets there."""
    core, pod = kubernetes.client.CoreV1Api(), target["spec"]["template"]["spec"]
    gpu = msgspec.json.decode(target["metadata"]["annotations"]["farread/gpu"], type=GpuChoice)
    takes_gpu = bool(gpu.asked_by(pod))
    nodes = gpu.usable(_call(core.list_node)["items"], pod, takes_gpu)
    cards, slots = sum(map(gpu.cards, nodes)), sum(map(gpu.slots, nodes))
    if not cards:
        raise InputError(f"no ready node offers {' or '.join(gpu.products) or gpu.resource}")
    print(f"GPUs: {cards} on {len(nodes)} nodes, for {slots} pods. Wanted: {per_gpu * cards}.")
    if not takes_gpu:
        print("This service takes no GPU, so it needs only CPUs and memory.")
        return per_gpu * cards
    kept = sum(d["spec"]["replicas"] * gpu.asked_by(d["spec"]["template"]["spec"]) for d in others)
    live = "status.phase!=Succeeded,status.phase!=Failed"
    names = {node["metadata"]["name"] for node in nodes}
    foreign = sum(
        gpu.asked_by(other["spec"])
        for other in _call(core.list_pod_for_all_namespaces, field_selector=live)["items"]
        if other["spec"].get("nodeName") in names and _owner(other) != _owner(target)
    )
    room = slots - kept - foreign
    print(f"farread's other services need {kept}, and other pods hold {foreign}. Left: {room}.")
    if room < 1:
        raise InputError("no GPU is left for this service; add some, or time-slice them")
    if room < per_gpu * cards:
        print("To fit more, time-slice the GPUs.")
    return min(per_gpu * cards, room)


def _owner(thing: Object) -> tuple[str, ...]:
    labels = thing["metadata"].get("labels", {})
    return thing["metadata"]["namespace"], labels.get(NAME), labels.get(RELEASE)


def _set_replicas(namespace: str, name: str, count: int) -> None:
    """Then give up owning the field, or Helm could never set it again."""
    patch = kubernetes.client.AppsV1Api().patch_namespaced_deployment
    _call(patch, name, namespace, {"spec": {"replicas": count}}, field_manager=MANAGER)
    for _ in range(RETRIES):
        with suppress(ServiceError):
            return _disown(namespace, name)
    return _disown(namespace, name)


def _disown(namespace: str, name: str) -> None:
    """Fails if a controller's write reorders the owners between our read and our patch."""
    apps = kubernetes.client.AppsV1Api()
    owners = _call(apps.read_namespaced_deployment, name, namespace)["metadata"]["managedFields"]
    for number, owner in enumerate(owners):
        if owner["manager"] == MANAGER:
            path = f"/metadata/managedFields/{number}"
            check = {"op": "test", "path": f"{path}/manager", "value": MANAGER}
            removal = {"op": "remove", "path": path}
            _call(apps.patch_namespaced_deployment, name, namespace, [check, removal])


def _call(method: Callable[..., Any], *args: object, **options: object) -> Any:
    try:
        return json.loads(
            method(*args, **options, _preload_content=False, _request_timeout=60).data
        )
    except kubernetes.client.ApiException as error:
        raise ServiceError(f"Kubernetes refused: {error.reason}: {error.body}") from error
    except urllib3.exceptions.HTTPError as error:
        raise ServiceError(f"Kubernetes can't be reached: {error}") from error
