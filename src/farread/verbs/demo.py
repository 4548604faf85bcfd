"""`demo`: the whole pipeline on rendered footage, scored against exact truth."""

from dataclasses import dataclass
from pathlib import Path

from farread.errors import InputError
from farread.evaluation.detection import Figures, match
from farread.evaluation.proof import Comparison
from farread.labels import Truth
from farread.models.pair import BUILTIN, find_pair
from farread.models.settings import STOCK
from farread.paths import PathName
from farread.progress import progress_bar
from farread.recipe import Reading, Recipe, Training
from farread.rendering.street import FRAMES_PER_SECOND, Street
from farread.run.folder import RunFolder
from farread.run.results import Result
from farread.verbs.detecting import detect
from farread.verbs.learning import learn
from farread.video.decode import decode
from farread.video.encode import write_video
from farread.video.sources import Source

LEARNING_CLIPS, TEST_CLIPS = 10, 2
# So small a teacher has little to forget, and needs larger steps.
RECIPE = Recipe(
    training=Training(steps=450, learning_rate=1e-3, teacher_share=0.1, replay_share=0.0),
    reading=Reading(step_share=0.2),
    rounds=1,
)


@dataclass(frozen=True)
class Demo:
    result: Result
    on_truth: Comparison
    """On clips that the run never saw, against where their words really are."""
    video: Path
    """Teacher and student side by side, on one of those clips."""


def demo(out: PathName = "farread-demo", *, progress: bool = True) -> Demo:
    """Render approach clips into `out/footage`, and learn from them with the built-in teacher."""
    run = RunFolder(out)
    run.check_usable()
    paths = [run.path / "footage" / f"street_{n + 1}.mp4" for n in range(LEARNING_CLIPS)]
    test_paths = [run.path / "footage" / f"unseen_{n + 1}.mp4" for n in range(TEST_CLIPS)]
    if run.exists and {Path(entry.path).name for entry in run.read_job().inputs} != {
        p.name for p in paths
    }:
        raise InputError(f"{out}: this is a run on other footage, so name another folder")
    truths = {}
    with progress_bar("Rendering", LEARNING_CLIPS + TEST_CLIPS, progress) as advance_to:
        for seed, path in enumerate(paths + test_paths):
            images, truths[path] = zip(*Street(seed).frames(), strict=True)
            write_video(path, images, FRAMES_PER_SECOND)
            advance_to(seed + 1)
    result = learn(
        paths, run.path, teacher=BUILTIN, reader=BUILTIN, recipe=RECIPE, progress=progress
    )
    (video,) = detect(
        test_paths[0], run.path, model=run.student, format="side-by-side", progress=progress
    )
    tests = {path: truths[path] for path in test_paths}
    on_truth = Comparison(_score(BUILTIN, tests), _score(str(run.student), tests))
    return Demo(result, on_truth, video)


def _score(model: str, clips: dict[Path, tuple[Truth, ...]]) -> Figures:
    spotter = find_pair(model, None).spotter()
    pictures = (
        (truth, spotter(frame.pixels()))
        for path, truths in clips.items()
        for frame, truth in zip(decode(Source(path)), truths, strict=True)
    )
    return match(pictures).figures(STOCK.min_score)
