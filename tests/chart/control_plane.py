"""A real etcd, API server, controller manager and scheduler on loopback, with made-up nodes."""

import json
import secrets
import socket
import subprocess
import threading
from contextlib import ExitStack, contextmanager, suppress

import kubernetes
import trustme
import urllib3
from charts import program
from rig import until

CONTROLLERS = (
    "deployment,replicaset,statefulset,serviceaccount,garbagecollector,persistentvolume-binder"
)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


class Cluster:
    def __init__(self, kubeconfig):
        self.kubeconfig = kubeconfig
        self._client = kubernetes.config.new_client_from_config(str(kubeconfig))
        self._host = self._client.configuration.host
        token = json.loads(kubeconfig.read_text())["users"][0]["user"]["token"]
        self._pool = urllib3.PoolManager(
            ca_certs=self._client.configuration.ssl_ca_cert,
            headers={"Authorization": f"Bearer {token}"},
            retries=False,
        )

    def call(self, method, path, body=None, missing_ok=False):
        kind = "application/merge-patch+json" if method == "PATCH" else "application/json"
        headers = self._pool.headers | {"Content-Type": kind}
        reply = self._pool.request(
            method, self._host + path, body=body and json.dumps(body), headers=headers
        )
        assert reply.status < 300 or (missing_ok and reply.status == 404), reply.data
        return reply.json() if reply.status < 300 else {}

    def is_up(self):
        with suppress(urllib3.exceptions.HTTPError):
            return self._pool.request("GET", f"{self._host}/readyz").status == 200

    def add_node(self, name, product=None, cards=0, slices=1, **spec):
        labels = {"nvidia.com/gpu.product": product, "nvidia.com/gpu.count": str(cards)}
        room = {"cpu": "256", "memory": "1Ti", "pods": "110", "nvidia.com/gpu": str(cards * slices)}
        taints = [{"key": "nvidia.com/gpu", "value": "present", "effect": "NoSchedule"}]
        node = {
            "metadata": {"name": name, "labels": labels if product else {}},
            "spec": {"taints": taints if product else [], **spec},
            "status": {"capacity": room, "conditions": [{"type": "Ready", "status": "True"}]},
        }
        self.call("POST", "/api/v1/nodes", node)

    def play_kubelet(self, stop):
        """Scheduled pods become ready, and deleted ones go."""
        ready = {"phase": "Running", "conditions": [{"type": "Ready", "status": "True"}]}
        while not stop.wait(0.2):
            for pod in self.call("GET", "/api/v1/pods")["items"]:
                path = "/api/v1/namespaces/{namespace}/pods/{name}".format(**pod["metadata"])
                if "deletionTimestamp" in pod["metadata"]:
                    self.call("DELETE", f"{path}?gracePeriodSeconds=0", missing_ok=True)
                elif "nodeName" in pod["spec"] and pod["status"]["phase"] != "Running":
                    self.call("PATCH", f"{path}/status", {"status": ready}, missing_ok=True)


@contextmanager
def control_plane(folder):
    token, authority = secrets.token_hex(16), trustme.CA()
    etcd, peer, port = (
        f"http://127.0.0.1:{free_port()}",
        f"http://127.0.0.1:{free_port()}",
        free_port(),
    )
    leaf = authority.issue_cert("127.0.0.1", key_type=trustme.KeyType.RSA)
    leaf.private_key_pem.write_to_path(key := folder / "key.pem")
    leaf.cert_chain_pems[0].write_to_path(folder / "cert.pem")
    authority.cert_pem.write_to_path(folder / "ca.pem")
    (folder / "tokens.csv").write_text(f"{token},admin,1,system:masters")
    server = {
        "server": f"https://127.0.0.1:{port}",
        "certificate-authority": str(folder / "ca.pem"),
    }
    config = {
        "apiVersion": "v1",
        "kind": "Config",
        "clusters": [{"name": "test", "cluster": server}],
        "users": [{"name": "test", "user": {"token": token}}],
        "contexts": [{"name": "test", "context": {"cluster": "test", "user": "test"}}],
        "current-context": "test",
    }
    (kubeconfig := folder / "kubeconfig").write_text(json.dumps(config))
    kubeconfig.chmod(0o600)
    with ExitStack() as stack:

        def start(name, **options):
            flags = [f"--{flag.replace('_', '-')}={value}" for flag, value in options.items()]
            log = stack.enter_context((folder / f"{name}.log").open("wb"))
            process = subprocess.Popen([program(name), *flags], stdout=log, stderr=log)
            stack.enter_context(process)
            stack.callback(process.kill)

        start(
            "etcd",
            data_dir=folder / "etcd",
            listen_client_urls=etcd,
            advertise_client_urls=etcd,
            listen_peer_urls=peer,
        )
        start(
            "kube-apiserver",
            etcd_servers=etcd,
            bind_address="127.0.0.1",
            advertise_address="127.0.0.1",
            secure_port=port,
            tls_cert_file=folder / "cert.pem",
            tls_private_key_file=key,
            endpoint_reconciler_type="none",
            token_auth_file=folder / "tokens.csv",
            authorization_mode="RBAC",
            service_account_issuer="https://issuer.invalid",
            service_account_key_file=key,
            service_account_signing_key_file=key,
            disable_admission_plugins="TaintNodesByCondition",
        )
        until((cluster := Cluster(kubeconfig)).is_up)
        alone = {"kubeconfig": kubeconfig, "secure_port": 0, "leader_elect": "false"}
        start("kube-controller-manager", controllers=CONTROLLERS, **alone)
        start("kube-scheduler", **alone)
        kubelet = threading.Thread(target=cluster.play_kubelet, args=[stop := threading.Event()])
        kubelet.start()
        stack.callback(kubelet.join)
        stack.callback(stop.set)
        yield cluster
