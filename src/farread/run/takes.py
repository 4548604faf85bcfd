"""Cutting a job's files into clips, and chaining the files that a camera wrote without stopping."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from farread.run import tasks
from farread.run.job import Job
from farread.run.store import Store
from farread.video.clips import Clip, cut_into_clips
from farread.video.index import Index
from farread.video.links import Link, likely_pairs


@dataclass(frozen=True)
class PlacedClip:
    recording: str
    start: int
    """Where its file begins in the take."""
    clip: Clip
    neighbours: tuple[tasks.Neighbour, ...] = ()
    """The other files that its reach goes into."""

    def reaching(self, other: "PlacedClip") -> "PlacedClip":
        ours, shift = self.clip, other.start - self.start
        theirs = other.clip.shifted(shift)
        start, stop = min(ours.reach_start, theirs.start), max(ours.reach_stop, theirs.stop)
        neighbours = (*self.neighbours, tasks.Neighbour(other.recording, shift))
        return replace(self, clip=Clip(ours.start, ours.stop, start, stop), neighbours=neighbours)


class Takes:
    def __init__(self, job: Job, store: Store) -> None:
        """Needs the indexes."""
        self._job, self._store = job, store
        self._clips: dict[str, list[Clip]] = {}
        self._frame_counts: dict[str, int] = {}
        for recording in job.recordings:
            index = store.load(tasks.IndexTask(recording).key, Index)
            self._clips[recording] = cut_into_clips(index, job.recipe.labelling.clip_seconds)
            self._frame_counts[recording] = index.frame_count

    @cached_property
    def links(self) -> list[tasks.LinkTask]:
        """None is looked for where the camera is parked. Copies of a file count once."""
        paths = {e.recording: e.path for e in reversed(self._job.inputs) if not e.is_folder}
        recordings = {path: recording for recording, path in paths.items()}
        pairs = ((recordings[a], recordings[b]) for a, b in likely_pairs(recordings))
        return [
            tasks.LinkTask(a, b)
            for a, b in pairs
            if any(clip.stop == self._frame_counts[a] for clip in self._clips[a][-1:])
            and any(clip.start == 0 for clip in self._clips[b][:1])
        ]

    def __iter__(self) -> Iterator[list[PlacedClip]]:
        """The clips of each take, in order. Needs the links."""
        following = {}
        for link in self.links:
            if (overlap := self._store.load(link.key, Link).overlap) is not None:
                following[link.before] = link.after, overlap
        for first in sorted(self._clips.keys() - {after for after, _ in following.values()}):
            recording, start = first, 0
            take = [PlacedClip(first, 0, clip) for clip in self._clips[first]]
            while recording in following:
                after, overlap = following[recording]
                recording, start = after, start + self._frame_counts[recording] - overlap
                head, *rest = (PlacedClip(after, start, clip) for clip in self._clips[after])
                take[-1:] = take[-1].reaching(head), head.reaching(take[-1]), *rest
            yield take
