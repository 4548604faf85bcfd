"""Scoring a model with a reference scorer.

DATA holds `street/train` and `street/test` (NAME.mp4 with NAME_GT.xml) and `stills` (NAME.jpg with
gt_NAME.txt). The scorer is called as `SCORER labels|detection|stills TRUTH OUT` and prints JSON.
"""

import argparse
import importlib.util
import json
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

from timing.meters import command_line

from farread.models.settings import STOCK

FIGURES = "figures.json"


def score(scorer: Path, job: str, truth: Path, found: Path) -> dict[str, float]:
    figures: dict[str, float] = json.loads(
        subprocess.check_output([sys.executable, scorer, job, truth, found])
    )
    return figures


def keep_confident(found: Path, kept: Path) -> None:
    """Copy the detections that pass the stock threshold."""
    kept.mkdir(exist_ok=True)
    for path in found.glob("*.xml"):
        tree = ElementTree.parse(path)
        for frame in tree.getroot():
            frame[:] = [box for box in frame if float(box.attrib["Score"]) >= STOCK.min_score]
        tree.write(kept / path.name, "utf-8")


def measure(model: Path, data: Path, scorer: Path, out: Path) -> dict[str, float]:
    def detect(inputs: list[Path], name: str, scale: str = "1") -> float:
        options = ("--out", out / name, "--scale", scale, "--min-score", "0")
        return command_line("detect", *inputs, "--model", model, *options).seconds

    test, stills = data / "street" / "test", data / "stills"
    seconds = detect([test], "test")
    keep_confident(out / "test", out / "test-stock")
    figures = score(scorer, "detection", test, out / "test")
    stock = score(scorer, "labels", test, out / "test-stock")  # that job applies no threshold
    figures |= {f"{name}, stock threshold": stock[name] for name in ("far", "near", "precision")}
    for scale in ("1", "0.4"):
        detect(sorted(stills.glob("*.jpg")), f"stills-{scale}", scale)
        figures[f"stills at {scale}"] = score(scorer, "stills", stills, out / f"stills-{scale}")[
            "recall"
        ]
    figures["seconds to detect and read"] = seconds
    (out / FIGURES).write_text(json.dumps(figures))
    return figures


def rapidocr_models() -> Path:
    spec = importlib.util.find_spec("rapidocr")
    if spec is None or spec.origin is None:
        sys.exit("name a --teacher, or install farread's dev extra for RapidOCR's copy of PP-OCRv6")
    return Path(spec.origin).with_name("models")


def parser_for(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path)
    parser.add_argument("--scorer", type=Path, required=True)
    parser.add_argument("--out", type=Path, required=True)
    return parser
