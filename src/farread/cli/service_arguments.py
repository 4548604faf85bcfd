"""The grammar of the commands that run the services, or speak to them."""

import argparse
from collections.abc import Callable

WORKERS = ("detection", "points", "carrier", "fusion", "training")
SERVER_VERBS = ("scale", "serve", "stack")
CLIENT_VERBS = ("submit", "status", "cancel", "retry", "delete", "pull")


def add_deploy_size(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--deploy-size",
        type=int,
        metavar="PX",
        help="the long side that your pipeline shrinks frames to: 2000 for RapidOCR, 960 for "
        "older PaddleOCR, 0 for none",
    )


def add_mask(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--mask",
        action="append",
        metavar="PART",
        help="leave out a strip such as bottom=20%%, a rectangle LEFT,TOP,RIGHT,BOTTOM in pixels "
        "or %%, or the black of a picture; repeat it for more",
    )


def add_service_verbs(verb: Callable[[str, str], argparse.ArgumentParser]) -> None:
    stack = verb("stack", "run Redis, MinIO and all the services on this machine, until Ctrl-C")
    stack.add_argument("--folder", metavar="DIR", help="for its data (default: farread-stack)")
    stack.add_argument("--teacher", help="as for learn")
    stack.add_argument("--reader", help="as for learn")
    stack.add_argument(
        "--without", nargs="+", choices=WORKERS, help="services to leave out, such as carrier"
    )

    serve = verb("serve", "run one service; the environment configures it")
    serve.add_argument("service", choices=("gateway", *WORKERS))
    serve.add_argument(
        "--listen", metavar="HOST:PORT", help="for gRPC (default: loopback, 50051 to 50056)"
    )
    serve.add_argument("--metrics", metavar="HOST:PORT", help="for Prometheus (default: none)")

    scale = verb("scale", "set a service's replicas in Kubernetes from the number of GPUs")
    scale.add_argument("service", choices=WORKERS)
    scale.add_argument("--per-gpu", type=int, required=True, metavar="N", help="for each card")
    scale.add_argument("--namespace", "-n", help="(default: the kubeconfig's)")
    scale.add_argument("--release", help="the Helm release, if the namespace has several")
    scale.add_argument("--context", help="the kubeconfig's context")
    scale.add_argument("--dry-run", action="store_true", help="only explain")

    submit = verb("submit", "upload videos to FARREAD_SERVER, start a job and print its id")
    submit.add_argument("videos", nargs="*", metavar="VIDEO", help="as for learn")
    for flag, name, kind, summary in (
        ("--holdout", "holdout", "VIDEO", "videos to test on and never learn from"),
        ("--object", "objects", "KEY", "videos in the bucket; with a last /, all below that"),
        ("--holdout-object", "holdout_objects", "KEY", "the same, to test on"),
        ("--from-job", "from_jobs", "JOB", "jobs whose labels to learn from"),
    ):
        submit.add_argument(flag, dest=name, nargs="+", action="extend", metavar=kind, help=summary)
    submit.add_argument("--label-only", action="store_true", help="stop before training")
    submit.add_argument("--recipe", help="'default', 'paper', 'augment' or a TOML file")
    add_deploy_size(submit)
    add_mask(submit)
    submit.add_argument("--teacher", help="one of the names that the operator allows")
    submit.add_argument("--request-key", metavar="KEY", help="a repeat with it makes no second job")

    status = verb("status", "show one job, or list them all")
    status.add_argument("job", nargs="?", metavar="JOB")
    status.add_argument("--json", action="store_true", help="print JSON")
    for waiter in (submit, status):
        waiter.add_argument(
            "--wait", action="store_true", help="until the job ends; exit 1 unless it succeeds"
        )

    pull = verb("pull", "fetch a job's results as a run folder")
    pull.add_argument("--out", required=True, metavar="RUN")
    for changer in (
        pull,
        verb("cancel", "stop a job, and keep what is done"),
        verb("retry", "go on with a job that was cancelled, failed or set clips aside"),
        verb("delete", "remove a job, its results and the uploads that only it uses"),
    ):
        changer.add_argument("job", metavar="JOB")
