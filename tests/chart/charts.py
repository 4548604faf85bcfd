"""Helm on our chart."""

import json
import os
import subprocess
from pathlib import Path

import yaml

from farread_services.stack.tools import install_tools

ROOT = Path(__file__).parents[2]
CHART = ROOT / "charts/farread"
PROGRAMS = ("kubernetes-helm=4.2", "kubernetes-server=1.34", "etcd=3.4")
EVERY_OPTION = {
    "keda.enabled": True,
    "serviceMonitor.enabled": True,
    "ingress.enabled": True,
    "ingress.host": "farread.invalid",
    "ingress.tlsSecret": "tls",
    "gpu.runtimeClassName": "nvidia",
    "models.cacheClaim": "cache",
    "models.volumeClaim": "models",
    "models.teacher": "/models/teacher",
    "models.otherTeachers": {"a": "/models/a", "b": "/models/b"},
    "auth.existingSecret": "token",
    "redis.existingSecret": "redis",
    "s3.existingSecret": "s3",
    "env": {"FARREAD_MAX_UNFINISHED_JOBS": "5"},
}


def program(name):
    return install_tools(ROOT / ".tools/cluster", PROGRAMS) / name


def helm(*arguments, values=(), kubeconfig=os.devnull, check=True):
    """`values` are pairs of a dotted name and a value."""
    values = {"image.repository": "registry.invalid/farread", **dict(values)}
    sets = [f"--set-json={name}={json.dumps(value)}" for name, value in values.items()]
    command = [program("helm"), *arguments, *(sets if CHART in arguments else ())]
    environment = os.environ | {"KUBECONFIG": str(kubeconfig)}
    done = subprocess.run(command, capture_output=True, text=True, env=environment)
    assert not (check and done.returncode), done.stderr
    return done


def render(*arguments, values=()):
    """{(kind, name without the release's): object}"""
    text = helm("template", "farread", CHART, *arguments, values=values).stdout
    objects = filter(None, yaml.safe_load_all(text))
    return {(o["kind"], o["metadata"]["name"].removeprefix("farread-")): o for o in objects}


def pod_of(thing):
    return thing["spec"] if thing["kind"] == "Pod" else thing["spec"]["template"]["spec"]
