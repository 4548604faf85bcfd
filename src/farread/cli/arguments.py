"""The command line's grammar. Each option has the name of its verb's Python parameter."""

import argparse
from typing import Any, NoReturn

from farread.cli.service_arguments import add_deploy_size, add_mask, add_service_verbs
from farread.errors import InputError
from farread.formats import FORMATS

_MODEL = "a hub name, a model folder, a detector .onnx or 'builtin' (default: PP-OCRv6 small)"
_READER = "a hub name, an .onnx or 'builtin' (default: the model folder's, else PP-OCRv6 small)"
_RECIPE = "'default', 'paper', 'augment' or a TOML file of settings (default: the run's last)"


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message}; see `{self.prog} --help`")


class _Version(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: Any, **__: Any) -> None:
        from importlib import metadata  # it would double the time that `--help` takes

        print(f"farread {metadata.version('farread')}")
        parser.exit()


def build_parser() -> argparse.ArgumentParser:
    parser = _Parser(
        prog="farread", description="Teach a text detector to see far text, from unlabelled video."
    )
    parser.add_argument(
        "--version", action=_Version, nargs=0, default=argparse.SUPPRESS, help="show it"
    )
    verbs = parser.add_subparsers(dest="verb", required=True, metavar="COMMAND")

    def verb(name: str, summary: str) -> argparse.ArgumentParser:
        return verbs.add_parser(
            name, help=summary, description=summary, argument_default=argparse.SUPPRESS
        )

    demo = verb("demo", "run the whole pipeline on rendered footage, with the built-in teacher")
    demo.add_argument("--out", metavar="RUN", help="the run folder (default: farread-demo)")

    for name, summary in (
        ("learn", "label videos, train a student, test it and write a report"),
        ("label", "only label videos"),
    ):
        start = verb(name, summary)
        start.add_argument(
            "videos",
            nargs="+",
            metavar="VIDEO",
            help="a file, a folder of files or a folder of frames",
        )
        start.add_argument(
            "--out",
            required=True,
            metavar="RUN",
            help="the run folder; an existing run is resumed and added to",
        )
        saved = "saved predictions, " * (name == "label")
        start.add_argument("--teacher", help=f"an earlier student, {saved}{_MODEL}")
        start.add_argument("--reader", help=_READER)
        start.add_argument("--recipe", help=_RECIPE)
        add_deploy_size(start)
        add_mask(start)
        start.add_argument(
            "--dry-run",
            action="store_true",
            help="only estimate time, disk and tracks, from a sample of the footage",
        )
        start.add_argument(
            "--holdout",
            nargs="+",
            action="extend",
            metavar="VIDEO",
            help="videos to test on and never learn from (default: a share of the footage)",
        )

    train = verb("train", "train a student on a labelled run, test it and write a report")
    train.add_argument("run", metavar="RUN")
    train.add_argument("--recipe", help=_RECIPE)
    add_deploy_size(train)

    detect = verb("detect", "find and read the text in videos or pictures")
    detect.add_argument(
        "inputs", nargs="+", metavar="INPUT", help="a picture, or a VIDEO as for learn"
    )
    detect.add_argument("--model", help=f"RUN/student, {_MODEL}")
    detect.add_argument("--reader", help=_READER)
    detect.add_argument("--teacher", help="for side-by-side (default: that of the student's run)")
    add_mask(detect)
    detect.add_argument(
        "--scale",
        type=float,
        metavar="S",
        help="resize by S for the detector; boxes stay in the input's pixels (default: 1)",
    )
    detect.add_argument(
        "--min-score", type=float, metavar="P", help="drop boxes that score less (default: 0.5)"
    )

    track = verb("track", "follow given boxes through a video")
    track.add_argument("video", metavar="VIDEO")
    track.add_argument(
        "--seeds", required=True, metavar="IN.xml", help="labels in any format; each is a seed"
    )
    track.add_argument(
        "--out", required=True, metavar="OUT.xml", help="gets each seed's track, under its ID"
    )
    track.add_argument(
        "--tracker",
        metavar="T",
        help="'default' is the recipe's; or one alone: 'points' (ours), 'cotracker' "
        "(non-commercial) or 'carrier' (the paper's SAM)",
    )
    track.add_argument(
        "--from-last", action="store_true", help="seed only from each word's last clear box"
    )
    track.add_argument("--recipe", help="'default', 'paper' or a TOML file of settings")

    evaluate = verb(
        "evaluate", "score tracks, labels, detections or a run's student, and print JSON"
    )
    evaluate.add_argument("what", choices=("tracking", "labels", "detection", "photos", "student"))
    evaluate.add_argument(
        "truth",
        metavar="TRUTH",
        help="a file or folder of true labels, or the student's RUN",
    )
    evaluate.add_argument(
        "found",
        nargs="?",
        metavar="FOUND",
        help="what track, export or `detect --min-score 0` wrote, or a folder of NAME.xml",
    )
    evaluate.add_argument("--iou", type=float, help="for a detection to match (default: 0.3)")
    evaluate.add_argument("--plot", metavar="FILE", help="also draw it, as .png, .svg or .pdf")

    export = verb("export", "write a run's labels for other tools")
    export.add_argument("run", metavar="RUN")

    correct = verb("correct", "take people's labels into a run, or drop tracks from it")
    correct.add_argument("run", metavar="RUN")
    correct.add_argument(
        "labels", nargs="*", metavar="LABELS", help="what CVAT exported, for videos or the sample"
    )
    correct.add_argument(
        "--drop",
        nargs="+",
        action="extend",
        metavar="CODE",
        help="tracks, as the report names them",
    )
    correct.add_argument("--undo", action="store_true", help="forget earlier corrections and drops")

    sample = verb("sample", "write random held-out frames, for people to label in CVAT")
    sample.add_argument("run", metavar="RUN")
    sample.add_argument("--out", required=True, metavar="DIR", help="gets the pictures")
    sample.add_argument("--count", type=int, metavar="N", help="how many (default: 40)")

    for needy in (train, export, sample):
        needy.add_argument(
            "--videos", nargs="+", metavar="DIR", help="where the videos are, if they have moved"
        )
    for writer in (detect, export):
        writer.add_argument("--out", required=True, metavar="DIR", help="gets the files")
        writer.add_argument(
            "--format",
            type=str.lower,
            choices=FORMATS,
            metavar="F",
            help=f"{', '.join(FORMATS)} (default: icdar)",
        )
    add_service_verbs(verb)
    return parser
