"""All that `evaluate` says of one detector and reader."""

from dataclasses import dataclass

from farread.evaluation.curves import Band, Point, Unit, by_height, delay_curve, mean_delay
from farread.evaluation.detection import EQUAL_PRECISION, Outcome
from farread.models.settings import STOCK


@dataclass(frozen=True)
class Setting:
    """The figures at one threshold."""

    min_score: float | None
    """None if no threshold keeps the precision that was asked for."""
    precision: float | None
    far: float | None
    near: float | None
    delay: float | None
    read_far: float | None
    read_near: float | None
    read_delay: float | None
    by_height: list[Band]


@dataclass(frozen=True)
class Scorecard:
    delay_unit: Unit
    equal_precision: Setting
    stock: Setting
    detection_curve: list[Point]
    spotting_curve: list[Point]


@dataclass(frozen=True)
class Scorecards:
    teacher: Scorecard
    student: Scorecard


def scorecard(outcome: Outcome, unit: Unit) -> Scorecard:
    def setting(min_score: float) -> Setting:
        figures = outcome.figures(min_score)
        return Setting(
            min_score if min_score < float("inf") else None,
            figures.precision,
            figures.far_recall,
            figures.near_recall,
            mean_delay(outcome, min_score, unit, spotting=False),
            figures.far_read,
            figures.near_read,
            mean_delay(outcome, min_score, unit, spotting=True),
            by_height(outcome, min_score),
        )

    return Scorecard(
        unit,
        setting(outcome.least_score_for(EQUAL_PRECISION)),
        setting(STOCK.min_score),
        delay_curve(outcome, unit, spotting=False),
        delay_curve(outcome, unit, spotting=True),
    )
