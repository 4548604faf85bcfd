"""Counting the GPUs that a release may use. Nodes and pods are as the Kubernetes API gives them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

Object: TypeAlias = Mapping[str, Any]

CARD_COUNT_LABEL = "nvidia.com/gpu.count"
"""From NVIDIA's GPU feature discovery. On a time-sliced node it counts cards, not slices."""


@dataclass(frozen=True)
class GpuChoice:
    """The chart's `gpu` values."""

    label: str
    products: tuple[str, ...]
    resource: str
    tolerations: tuple[dict[str, Any], ...]

    def usable(self, nodes: Iterable[Object], pod: Object, is_placed_by_us: bool) -> list[Object]:
        """`pod` is the service's. If it takes no GPU, its own placement does not count."""
        selector = pod.get("nodeSelector", {}) if is_placed_by_us else {}
        tolerations = pod.get("tolerations", ()) if is_placed_by_us else self.tolerations
        return [
            node
            for node in nodes
            if self.slots(node)
            and (not self.products or _labels(node).get(self.label) in self.products)
            and selector.items() <= _labels(node).items()
            and _takes_pods(node, tolerations)
        ]

    def slots(self, node: Object) -> int:
        """How many pods can have a GPU there."""
        return int(node["status"].get("allocatable", {}).get(self.resource, 0))

    def cards(self, node: Object) -> int:
        return min(int(_labels(node).get(CARD_COUNT_LABEL, self.slots(node))), self.slots(node))

    def asked_by(self, pod: Object) -> int:
        limits = (one.get("resources", {}).get("limits", {}) for one in pod["containers"])
        return sum(int(limit.get(self.resource, 0)) for limit in limits)


def _labels(node: Object) -> Mapping[str, str]:
    labels: Mapping[str, str] = node["metadata"].get("labels", {})
    return labels


def _takes_pods(node: Object, tolerations: Sequence[Object]) -> bool:
    conditions = {one["type"]: one["status"] for one in node["status"].get("conditions", ())}
    taints = (t for t in node["spec"].get("taints", ()) if t["effect"] != "PreferNoSchedule")
    return (
        conditions.get("Ready") == "True"
        and not node["spec"].get("unschedulable")
        and all(any(_tolerates(one, taint) for one in tolerations) for taint in taints)
    )


def _tolerates(toleration: Object, taint: Object) -> bool:
    is_any_value = toleration.get("operator") == "Exists"
    return (
        toleration.get("key", "") in ("", taint["key"])
        and toleration.get("effect", "") in ("", taint["effect"])
        and (is_any_value or toleration.get("value", "") == taint.get("value", ""))
    )
