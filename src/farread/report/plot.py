"""The plot of `evaluate`."""

import math
from collections.abc import Mapping
from pathlib import Path

from farread.atomic import replacing
from farread.errors import InputError
from farread.evaluation.detection import EQUAL_PRECISION
from farread.evaluation.scorecard import Scorecard

SUFFIXES = (".png", ".svg", ".pdf")
COLOURS = ("#1d5fd1", "#9a5b13")
"""The last model's, and the one before."""


def check_plot(path: Path) -> None:
    if path.suffix.lower() not in SUFFIXES:
        raise InputError(f"{path}: a plot's name must end in one of {', '.join(SUFFIXES)}")


def write_plot(path: Path, cards: Mapping[str, Scorecard]) -> None:
    from matplotlib.figure import Figure  # it takes half a second to load

    figure = Figure((11, 8), layout="constrained")
    (recall, precision), (detection, spotting) = figure.subplots(2, 2)
    for (name, card), colour in zip(cards.items(), COLOURS[len(cards) - 1 :: -1], strict=True):
        bands = card.equal_precision.by_height
        heights = [band.height.replace(" px", "").replace(" to ", "-") for band in bands]
        for axes, shares, style, label in (
            (recall, [band.recall for band in bands], "o-", f"{name} found"),
            (recall, [band.read for band in bands], "o--", f"{name} found and read"),
            (precision, [band.precision for band in bands], "o-", name),
        ):
            known = [math.nan if share is None else share for share in shares]
            axes.plot(heights, known, style, color=colour, alpha=0.8, label=label.strip())
        for axes, curve in ((detection, card.detection_curve), (spotting, card.spotting_curve)):
            rates = [point.false_alarm_rate for point in curve]
            axes.plot(rates, [point.delay for point in curve], ".-", color=colour)
            axes.set(xlabel="false-alarm rate", ylabel=f"mean delay, in {card.delay_unit}")
    where = f"at an overall precision of {EQUAL_PRECISION} or more"
    recall.set(title=f"Recall {where}", xlabel="height of the word, in px", ylim=(0, 1.03))
    precision.set(title=f"Precision {where}", xlabel="height of the box, in px", ylim=(0, 1.03))
    detection.set(title="Delay until found", ylim=(0, None))
    spotting.set(title="Delay until found and read", ylim=(0, None))
    recall.legend(handlelength=4)
    for axes in figure.axes:
        axes.grid(alpha=0.3)
    with replacing(path) as file:
        figure.savefig(file, format=path.suffix.lower()[1:])
