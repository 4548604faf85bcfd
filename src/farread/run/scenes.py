"""Loading stored crops together with their labels."""

from collections.abc import Iterable, Iterator, Sequence

from farread.labels import FrameLabels
from farread.run import tasks
from farread.run.edits import load_given, load_labels, load_picture, lying_on, outside_mask
from farread.run.job import SampledFrame
from farread.run.store import Store
from farread.sampling.crops import Crop, deployed
from farread.sampling.scenes import Scene, build_scenes
from farread.video.index import Index


def load_scenes(store: Store, sets: Iterable[tasks.SceneSet]) -> list[Scene]:
    return [scene for one in sets for scene in _scenes(store, one, *_contents(store, one))]


def load_held_out(store: Store, sets: Iterable[tasks.SceneSet]) -> list[Scene]:
    return [scene for one in sets for scene in _for_scoring(store, one, *_contents(store, one))]


def load_sample(
    store: Store, sets: Iterable[tasks.SceneSet], sample: Sequence[SampledFrame]
) -> list[Scene]:
    """The whole frames that people labelled in these clips."""
    scenes: list[Scene] = []
    for one in sets:
        for frame in (f for f in sample if one.crop.stretch.holds(f.recording, f.frame_index)):
            mask = one.labels.fuse.detect.settings.mask
            image, scale = deployed(load_picture(store, frame, mask), one.crop.deploy_size)
            labels = outside_mask(load_given(store, frame.labels or ""), mask, frame.size)
            crop = Crop.of(image, frame.frame_index, scale=scale)
            scenes += _for_scoring(store, one, [crop], labels)
    return scenes


def _contents(store: Store, one: tasks.SceneSet) -> tuple[list[Crop], list[FrameLabels]]:
    return store.load(one.crop.key, list[Crop]), load_labels(store, one.labels)


def _scenes(
    store: Store, one: tasks.SceneSet, crops: list[Crop], labels: list[FrameLabels]
) -> list[Scene]:
    recording = one.crop.stretch.recording
    return build_scenes(recording, store.load(tasks.IndexTask(recording).key, Index), crops, labels)


def _for_scoring(
    store: Store, one: tasks.SceneSet, crops: list[Crop], labels: list[FrameLabels]
) -> Iterator[Scene]:
    excused = one.excused_track_ids
    if excused and any(label.source == "given" for frame in labels for label in frame.labels):
        excused = lying_on(excused, store.load(one.labels.fuse.key, list[FrameLabels]), labels)
    return (scene.for_scoring(excused) for scene in _scenes(store, one, crops, labels))
