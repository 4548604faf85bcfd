"""The two tracking stages, as a recipe sets them up."""

import pkgutil
from collections.abc import Iterable, Sequence
from functools import cached_property

from farread.recipe import POINT_TRACKERS, Tracking
from farread.tracking.carriers import published, rescue
from farread.tracking.protocols import PointTracker, Seed, Segmenter, Trail
from farread.video.frames import Frames


class Trackers:
    """Models load on first use and once a process, so a run that needs none loads no torch."""

    def __init__(self, settings: Tracking) -> None:
        self._settings = settings

    def check(self) -> None:
        """Load the models now, so that a failed download does not come after hours of detecting."""
        _ = self._points, self._settings.uses_carriers and self._segmenter

    def follow(self, frames: Frames, reach: range, seeds: Sequence[Seed]) -> list[Trail]:
        """The point stage. The paper tracks only backward."""
        if self._settings.method != "paper":
            return self._points.follow(frames, reach, seeds)
        pasts = ((range(reach.start, seed.frame_index + 1), [seed]) for seed in seeds)
        return [trail for past in pasts for trail in self._points.follow(frames, *past)]

    def carry(self, frames: Frames, reach: range, trails: Sequence[Trail]) -> Iterable[Trail]:
        """The carrier stage: the same trails, extended. Each comes as soon as it is done."""
        if not (trails and self._settings.uses_carriers):
            return trails
        if self._settings.method == "paper":
            return (published.carry_back(self._segmenter, frames, reach, trail) for trail in trails)
        calls = self._settings.carrier_calls
        return rescue.rescue(self._segmenter, self._points, frames, reach, trails, calls)

    @cached_property
    def _points(self) -> PointTracker:
        tracker: PointTracker = pkgutil.resolve_name(POINT_TRACKERS[self._settings.points])()
        return tracker

    @property
    def _segmenter(self) -> Segmenter:
        from farread.tracking.carriers.sam import Sam

        input_px = published.INPUT_PX if self._settings.method == "paper" else rescue.CROP_PX
        return Sam(self._settings.carrier_model, input_px)
