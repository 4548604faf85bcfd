from pathlib import Path

import msgspec
import pytest

from farread.errors import InputError
from farread.recipe import Recipe, Training, find_recipe


@pytest.mark.parametrize(
    "content",
    [
        b"[training]\nsteps = 50\n",
        b"\xef\xbb\xbf[training]\r\n\r\nsteps=50",
        b"[Training]\nSTEPS = 50\nPictures = 'Mixed'",
    ],
)
def test_a_recipe_changes_only_what_it_names(tmp_path, content):
    (tmp_path / "r.toml").write_bytes(content)
    assert find_recipe(str(tmp_path / "r.toml")) == Recipe(training=Training(steps=50))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"[training]\nstep = 5", r"`step`; did you mean `steps`\?"),
        (b"[trainig]\nsteps = 5", r"did you mean `training`\?"),
        (b"steps = 5", r"did you mean `steps` under \[training\]"),
        (b"[reading]\nlearningrate = 5", r"did you mean `learning_rate`\?"),
        (b"[training]\nrounds = 1", "`rounds`, above the first heading"),
        (b"[training]\nsteps = 5\nSteps = 6", "set twice"),
        (b"[labelling]\nmask = ['bonnet']", "labelling.mask"),
        (b"[training]\nsteps = 0", "training.steps"),
        (b"[labelling]\nclip_seconds = nan", "labelling.clip_seconds"),
        (b"[training", "r.toml"),
        (b"\xff\xfe[", "r.toml"),
    ],
)
def test_a_bad_recipe_is_refused_with_its_cause(tmp_path, content, cause):
    (tmp_path / "r.toml").write_bytes(content)
    with pytest.raises(InputError, match=cause):
        find_recipe(str(tmp_path / "r.toml"))


def test_the_docs_list_every_setting_with_its_default():
    page = (Path(__file__).parent.parent / "docs/recipes.md").read_text()
    listed = msgspec.toml.decode(page.split("```toml")[1].split("```")[0])
    assert listed == msgspec.toml.decode(msgspec.toml.encode(Recipe()))
