"""Time every feature through the command line, Python and gRPC, and score what they make.

The tables go to standard output, as Markdown.
"""

from pathlib import Path

from scoring import parser_for, rapidocr_models
from timing import labelling, learning, using
from timing.bench import Bench
from timing.interfaces import INTERFACES
from timing.reels import REELS

PARTS = {
    "start": using.start,
    "label": labelling.label,
    "cost": labelling.cost,
    "growth": labelling.growth,
    "track": using.track,
    "detect": using.detect,
    "export": using.export,
    "brief-learn": learning.brief_learn,
    "learn": learning.learn,
}


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("--teacher", type=Path, help="a model folder (default: RapidOCR's)")
    for option, choices in (("--parts", PARTS), ("--footage", REELS), ("--through", INTERFACES)):
        parser.add_argument(option, nargs="+", choices=choices, default=list(choices))
    args = parser.parse_args()
    args.out.mkdir(parents=True, exist_ok=True)
    teacher = args.teacher or rapidocr_models()
    bench = Bench(args.data, args.out, args.scorer, teacher, args.footage, args.through)
    for part in args.parts:
        PARTS[part](bench)


if __name__ == "__main__":
    main()
