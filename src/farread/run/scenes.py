"""Loading stored crops together with their labels."""

from collections.abc import Iterable

from farread.labels import FrameLabels
from farread.run import tasks
from farread.run.store import Store
from farread.sampling.crops import Crop
from farread.sampling.scenes import Scene, build_scenes
from farread.video.index import Index


def load_scenes(store: Store, sets: Iterable[tasks.SceneSet]) -> list[Scene]:
    scenes = []
    for one in sets:
        recording = one.crop.stretch.recording
        rate = store.load(tasks.IndexTask(recording).key, Index).frames_per_second
        crops = store.load(one.crop.key, list[Crop])
        labels = store.load(one.crop.fuse.key, list[FrameLabels])
        scenes += build_scenes(recording, rate, crops, labels)
    return scenes


def load_held_out(store: Store, sets: Iterable[tasks.SceneSet]) -> list[Scene]:
    return [
        scene.for_scoring(one.excused_track_ids)
        for one in sets
        for scene in load_scenes(store, [one])
    ]
