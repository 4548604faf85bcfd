"""The tasks that label footage in one round, and their results as people have edited them."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from msgspec.structs import replace

from farread.geometry.quads import is_far
from farread.labels import FrameLabels
from farread.run import tasks
from farread.run.edits import load_given, load_labels, track_at
from farread.run.job import Job
from farread.run.split import ClipText
from farread.run.store import Store
from farread.run.takes import PlacedClip
from farread.tracking.joining import JoinedClip
from farread.video.clips import Stretch


@dataclass(frozen=True)
class TakePlan:
    join: tasks.JoinTask
    fuses: tuple[tasks.FuseTask, ...]

    @classmethod
    def of(cls, job: Job, carries: Sequence[tasks.CarryTask], starts: Sequence[int]) -> "TakePlan":
        join, method = tasks.JoinTask(tuple(carries), tuple(starts)), job.recipe.tracking.method
        join_key, fuses = join.key, []
        for number, carry in enumerate(carries):
            near = range(max(number - 1, 0), min(number + 2, len(carries)))
            nearby = tuple((n, starts[n] - starts[number], carries[n]) for n in near)
            fuses.append(tasks.FuseTask(join_key, number, carry.track.detect, method, nearby))
        return cls(join, tuple(fuses))


def first_plans(job: Job, takes: Iterable[Sequence[PlacedClip]]) -> list[TakePlan]:
    def carry(one: PlacedClip) -> tasks.CarryTask:
        name, recipe = one.recording, job.recipe
        finder = job.detector.model if job.has_detector else tasks.Saved(job.predictions[name])
        detect = tasks.DetectTask(name, one.clip, finder, job.reader.first, recipe.labelling)
        track = tasks.TrackTask(detect, recipe.tracking, one.neighbours)
        return tasks.CarryTask(track, job.carrier_weights)

    aside = set(job.set_aside)
    kept = (
        [one for one in take if Stretch(one.recording, one.clip.start, one.clip.stop) not in aside]
        for take in takes
    )
    return [TakePlan.of(job, list(map(carry, t)), [one.start for one in t]) for t in kept if t]


def plan_again(
    job: Job, plan: TakePlan, student: str, number: int, used: Collection[Stretch]
) -> TakePlan:
    """For the round of that number. Only the `used` clips are looked at, which bounds its cost."""

    def again(carry: tasks.CarryTask) -> tasks.CarryTask:
        if carry.stretch not in used:
            return carry
        track = carry.track
        detect = replace(track.detect, detector=student, round=number, earlier_key=track.detect.key)
        return replace(carry, track=replace(track, detect=detect, earlier_key=track.key))

    return TakePlan.of(job, list(map(again, plan.join.tracks)), plan.join.starts)


class Labels:
    """Needs the results of the plans."""

    def __init__(self, job: Job, store: Store, plans: Sequence[TakePlan]) -> None:
        self._job, self._store = job, store
        self._fuses = {fuse.stretch: fuse for plan in plans for fuse in plan.fuses}
        self._own_text = {
            fuse.stretch: ClipText(
                fuse.stretch, joined.track_ids, joined.far_track_ids, fuse.join_key
            )
            for plan in plans
            for fuse, joined in zip(
                plan.fuses, store.load(plan.join.key, list[JoinedClip]), strict=True
            )
        }

    def text(self, with_corrections: bool) -> list[ClipText]:
        clips = dict(self._own_text)
        for stretch, frames in self._given.items() if with_corrections else ():
            labels, own = [one for frame in frames for one in frame.labels], clips[stretch]
            ids = own.track_ids | {one.track_id for one in labels}
            far_ids = own.far_track_ids | {one.track_id for one in labels if is_far(one.quad)}
            clips[stretch] = ClipText(stretch, ids, far_ids, own.take)
        return list(clips.values())

    @cached_property
    def sets(self) -> dict[Stretch, tasks.LabelSet]:
        corrected, dropped = self._job.edits.corrected, defaultdict[str, set[int]](set)
        sets = {
            stretch: tasks.LabelSet(
                fuse, corrected[stretch.recording] if stretch in self._given else ""
            )
            for stretch, fuse in self._fuses.items()
        }
        for spot in self._job.edits.dropped:
            for one in (sets[s] for s in sets if s.holds(spot.recording, spot.frame_index)):
                if track_id := track_at(load_labels(self._store, one), spot):
                    dropped[one.fuse.join_key].add(track_id)
        return {
            c.stretch: replace(sets[c.stretch], dropped_track_ids=c.track_ids & dropped[c.take])
            for c in self.text(with_corrections=True)
        }

    @cached_property
    def _given(self) -> dict[Stretch, list[FrameLabels]]:
        given = {}
        for recording, digest in self._job.edits.corrected.items():
            frames = {frame.frame_index: frame for frame in load_given(self._store, digest)}
            for stretch in (one for one in self._fuses if one.recording == recording):
                given[stretch] = [
                    frames[i] for i in range(stretch.start, stretch.stop) if i in frames
                ]
        return {stretch: frames for stretch, frames in given.items() if frames}
