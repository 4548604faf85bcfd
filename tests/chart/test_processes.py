"""The rendered chart's containers as local processes, each on a loopback address of its own.

FARREAD_IMAGE_BIN names the `bin` folder of another environment to run them from.
"""

import base64
import os
import random
import re
import socket
import subprocess
import sysconfig
from contextlib import ExitStack, suppress

import grpc
import urllib3
from charts import CHART, pod_of, render
from grpc_health.v1 import health_pb2, health_pb2_grpc
from huggingface_hub import snapshot_download
from rig import TOOLS, until

from farread.tracking.carriers.sam import PINNED_REVISIONS
from farread_services.stack.tools import SERVERS, install_tools


class Pods:
    def __init__(self, objects, folder, stack):
        self._objects, self._folder, self._stack = objects, folder, stack
        self.workloads = {
            name: o for (kind, name), o in objects.items() if kind in ("Deployment", "StatefulSet")
        }
        network = f"127.{random.randrange(1, 255)}.{random.randrange(255)}"
        self.hosts = {
            name: f"{network}.{n}" for n, name in enumerate([*self.workloads, "smoke"], 1)
        }

    def start(self, name, thing):
        (container,) = pod_of(thing)["containers"]
        ours = os.environ.get("FARREAD_IMAGE_BIN", sysconfig.get_path("scripts"))
        env = {"PATH": f"{ours}:{install_tools(TOOLS, SERVERS)}"}
        for variable in container["env"]:
            env[variable["name"]] = self._localised(self._value(variable), name, container, env)
        entrypoint = container.get("command", [name])  # MinIO's image runs `minio`
        command = [
            self._localised(word, name, container, env)
            for word in entrypoint + container.get("args", [])
        ]
        log = self._stack.enter_context((self._folder / f"{name}.log").open("wb"))
        process = self._stack.enter_context(
            subprocess.Popen(command, env=env, stdout=log, stderr=log)
        )
        self._stack.callback(process.kill)
        return process

    def passes(self, name, probe):
        with suppress(OSError, grpc.RpcError, urllib3.exceptions.HTTPError):
            host = self.hosts[name]
            if "tcpSocket" in probe:
                socket.create_connection((host, probe["tcpSocket"]["port"])).close()
                return True
            if "httpGet" in probe:
                return self.get(host, **probe["httpGet"]).status == 200
            options = [("grpc.enable_http_proxy", 0), ("grpc.use_local_subchannel_pool", 1)]
            with grpc.insecure_channel(f"{host}:{probe['grpc']['port']}", options) as channel:
                reply = health_pb2_grpc.HealthStub(channel).Check(
                    health_pb2.HealthCheckRequest(), timeout=probe["timeoutSeconds"]
                )
                return reply.status == reply.SERVING

    def get(self, host, port, path):
        return urllib3.request("GET", f"http://{host}:{port}{path}", retries=False)

    def log(self, name):
        return (self._folder / f"{name}.log").read_text()

    def _value(self, variable):
        source = variable.get("valueFrom", {})
        if reference := source.get("secretKeyRef"):
            secret = self._objects["Secret", reference["name"].removeprefix("farread-")]
            return base64.b64decode(secret["data"][reference["key"]]).decode()
        return "1" if "resourceFieldRef" in source else variable["value"]

    def _localised(self, text, name, container, env):
        """Does what the kubelet, the volumes and the Services would."""
        for mount in container["volumeMounts"]:
            if re.match(f"{mount['mountPath']}(/|$)", text):
                volume = self._folder / (
                    "models" if mount["name"] == "models" else f"{name}-{mount['name']}"
                )
                volume.mkdir(exist_ok=True)
                text = str(volume) + text.removeprefix(mount["mountPath"])
                break
        text = re.sub(
            r"farread-(\w+):(\d+)", self._through_service, text.replace("0.0.0.0", self.hosts[name])
        )
        return re.sub(r"\$\((\w+)\)", lambda match: env[match[1]], text)

    def _through_service(self, match):
        service, pod = (
            self._objects["Service", match[1]]["spec"],
            self.workloads[match[1]]["spec"]["template"],
        )
        assert service["selector"].items() <= pod["metadata"]["labels"].items()
        assert int(match[2]) in [port["port"] for port in service["ports"]]
        return f"{self.hosts[match[1]]}:{match[2]}"


def test_the_helm_test_passes_through_the_charts_own_commands_with_no_internet(tmp_path):
    ((sam, revision),) = PINNED_REVISIONS.items()
    (tmp_path / "models").mkdir()
    (tmp_path / "models/sam").symlink_to(
        snapshot_download(sam, revision=revision, allow_patterns=["config.json", "*.safetensors"])
    )
    values = {
        "models.teacher": "builtin",
        "models.carrier": "/models/sam",
        "models.volumeClaim": "m",
    }
    objects = render("-f", CHART / "values-cpu.yaml", values=values)
    with ExitStack() as stack:
        pods = Pods(objects, tmp_path, stack)
        processes = {name: pods.start(name, thing) for name, thing in pods.workloads.items()}
        for name, thing in pods.workloads.items():
            (container,) = pod_of(thing)["containers"]
            for probe in (container[key] for key in container if key.endswith("Probe")):
                until(
                    lambda n=name, p=probe: processes[n].poll() is not None or pods.passes(n, p),
                    180,
                )
                assert processes[name].poll() is None, pods.log(name)

        assert pods.start("smoke", objects["Pod", "smoke"]).wait(300) == 0, pods.log("smoke")
        for name in ("detection", "points", "carrier", "fusion", "training"):
            assert '"message": "done"' in pods.log(name)
        for (kind, _), thing in render(values={"keda.enabled": True}).items():
            if kind == "ScaledObject":
                trigger = thing["spec"]["triggers"][0]["metadata"]
                url = urllib3.util.parse_url(trigger["url"])
                page = pods.get(pods.hosts["gateway"], url.port, url.path).data.decode()
                assert f"{trigger['valueLocation']} 0.0" in page
        for name in ("detection", "points", "carrier", "fusion", "training", "gateway"):
            processes[name].terminate()
            assert (
                processes[name].wait(pod_of(pods.workloads[name])["terminationGracePeriodSeconds"])
                == 0
            )
