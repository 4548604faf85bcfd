"""Time `learn` on DATA/street/train into a new folder, then score labels, teacher and student."""

from pathlib import Path

from scoring import farread, measure, parser_for, rapidocr_models, score


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("--teacher", type=Path, help="a model folder (default: RapidOCR's)")
    args = parser.parse_args()
    args.out.mkdir(parents=True)
    teacher, run, train = (
        args.teacher or rapidocr_models(),
        args.out / "run",
        args.data / "street" / "train",
    )

    seconds, gigabytes = farread("learn", train, "--out", run, "--teacher", teacher)
    farread("export", run, "--out", args.out / "labels")
    labels = score(args.scorer, "labels", train, args.out / "labels")
    before = measure(teacher, args.data, args.scorer, args.out / "teacher")
    after = measure(run / "student", args.data, args.scorer, args.out / "student")

    print(f"\nlearn: {seconds / 60:.1f} minutes, {gigabytes:.1f} GB at most\nlabels: {labels}\n")
    print("| figure | teacher | student | ratio |\n|---|---|---|---|")
    for name, old in before.items():
        ratio = f"{after[name] / old:.2f}×" if old else ""
        print(f"| {name} | {old:.3f} | {after[name]:.3f} | {ratio} |")


if __name__ == "__main__":
    main()
