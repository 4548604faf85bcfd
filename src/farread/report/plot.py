"""The plot of `evaluate`, and the report's charts."""

import base64
import io
import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from farread.atomic import replacing
from farread.errors import InputError
from farread.evaluation.detection import EQUAL_PRECISION
from farread.evaluation.scorecard import Scorecard

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

SUFFIXES = (".png", ".svg", ".pdf")
TEACHER_COLOUR, COLOUR = "#9a5b13", "#1d5fd1"
LOSS_POINTS = 80


def check_plot(path: Path) -> None:
    if path.suffix.lower() not in SUFFIXES:
        raise InputError(f"{path}: a plot's name must end in one of {', '.join(SUFFIXES)}")


def write_plot(path: Path, cards: Mapping[str, Scorecard]) -> None:
    figure, (recall, precision, *delays) = _figure(rows=2, row_inches=4)
    for name, card in cards.items():
        bands = card.equal_precision.by_height
        heights = [band.height.replace(" px", "").replace(" to ", "-") for band in bands]
        for axes, shares, style, label in (
            (recall, [band.recall for band in bands], "o-", f"{name} found"),
            (recall, [band.read for band in bands], "o--", f"{name} found and read"),
            (precision, [band.precision for band in bands], "o-", name),
        ):
            known = [math.nan if share is None else share for share in shares]
            axes.plot(heights, known, style, color=_colour(name), alpha=0.8, label=label.strip())
    where = f"at an overall precision of {EQUAL_PRECISION} or more"
    recall.set(title=f"Recall {where}", xlabel="height of the word, in px", ylim=(0, 1.03))
    precision.set(title=f"Precision {where}", xlabel="height of the box, in px", ylim=(0, 1.03))
    recall.legend(handlelength=4)
    _draw_delays(delays, cards)
    with replacing(path) as file:
        figure.savefig(file, format=path.suffix.lower()[1:])


def delay_chart(cards: Mapping[str, Scorecard]) -> str:
    """As a data URL, like the next."""
    figure, panels = _figure(rows=1, row_inches=3.4)
    _draw_delays(panels, cards)
    panels[0].legend()
    return _url(figure)


def training_chart(losses: Sequence[float], gains: Sequence[float | None]) -> str:
    """`gains` are each round's, in F-score on the tuning footage."""
    figure, (loss, tuning) = _figure(rows=1, row_inches=3)
    parts = np.array_split(np.arange(len(losses)), min(LOSS_POINTS, len(losses)))
    means = [np.take(losses, part).mean() for part in parts]
    loss.plot([part[-1] + 1 for part in parts], means, ".-", color=COLOUR, markersize=3)
    for number in range(1, len(gains)):
        loss.axvline(number * len(losses) / len(gains), color="grey", linestyle=":")
    loss.set(title="The detector's loss", xlabel="step", ylim=(0, None))
    stages = ["teacher", *(f"round {number + 1}" for number in range(len(gains)))]
    totals = np.cumsum([0, *(math.nan if gain is None else gain for gain in gains)])
    tuning.plot(stages, totals, "o-", color=COLOUR)
    tuning.set(title="F-score gained on the tuning footage", xlim=(-0.3, len(gains) + 0.3))
    if None in gains:
        tuning.set(xlabel="There was too little of it to measure on.", yticks=[])
    return _url(figure)


def _draw_delays(panels: Sequence["Axes"], cards: Mapping[str, Scorecard]) -> None:
    for name, card in cards.items():
        for axes, curve in zip(panels, (card.detection_curve, card.spotting_curve), strict=True):
            rates, delays = [p.false_alarm_rate for p in curve], [p.delay for p in curve]
            axes.plot(rates, delays, ".-", color=_colour(name), label=name)
            axes.set(xlabel="share of boxes that are wrong")
            axes.set(ylabel=f"mean delay, in {card.delay_unit}")
    for axes, title in zip(panels, ("found", "found and read"), strict=True):
        axes.set(title=f"Delay until {title}", ylim=(0, None))


def _colour(name: str) -> str:
    return TEACHER_COLOUR if name == "teacher" else COLOUR


def _figure(rows: int, row_inches: float) -> tuple["Figure", list["Axes"]]:
    from matplotlib.figure import Figure  # it takes half a second to load

    figure = Figure((11, rows * row_inches), layout="constrained")
    for axes in figure.subplots(rows, 2).flat:
        axes.grid(alpha=0.3)
    return figure, figure.axes


def _url(figure: "Figure") -> str:
    figure.savefig(png := io.BytesIO(), format="png", dpi=160)
    return "data:image/png;base64," + base64.b64encode(png.getvalue()).decode()
