import shutil

import pytest
from hypothesis import settings
from support import write_street

import farread
from farread.recipe import Reading, Recipe, Training

settings.register_profile("seeded", derandomize=True, max_examples=60, deadline=None, database=None)
settings.register_profile("long", settings.get_profile("seeded"), max_examples=2000)
settings.load_profile("seeded")


def pytest_collection_modifyitems(items):
    """The longest files start first, so that neither core idles at the end."""
    longest = ("test_demo.py", "test_drop_in.py", "test_as_it_comes.py", "test_own_readers.py")
    items.sort(key=lambda item: item.path.name not in longest)


@pytest.fixture(autouse=True)
def no_models_from_the_environment(monkeypatch):
    monkeypatch.delenv("FARREAD_TEACHER", raising=False)
    monkeypatch.delenv("FARREAD_READER", raising=False)


@pytest.fixture(scope="session")
def streets(tmp_path_factory):
    """Four rendered clips, each with the truth of its frames."""
    folder = tmp_path_factory.mktemp("streets")
    paths = [folder / f"street_{number}.mp4" for number in range(4)]
    return {path: write_street(path, 100 + n, frame_count=45) for n, path in enumerate(paths)}


@pytest.fixture(scope="session")
def learnt(streets, tmp_path_factory):
    """A finished run on `streets` that trained too briefly to gain anything. Don't change it."""
    recipe = Recipe(training=Training(steps=2, learning_rate=1e-9), reading=Reading(step_share=0))
    out = tmp_path_factory.mktemp("learnt") / "run"
    return farread.learn(list(streets), out, teacher="builtin", recipe=recipe, progress=False)


@pytest.fixture
def run_copy(learnt, tmp_path):
    return shutil.copytree(learnt.run, tmp_path / "run")
