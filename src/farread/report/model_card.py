"""The student folder's README. It counts the footage, and says nothing else of it."""

import re
from collections.abc import Sequence

import jinja2
import msgspec

from farread.models.hub import licence_of
from farread.report import wording
from farread.run.job import Job
from farread.run.results import InputSummary
from farread.run.rounds import Round
from farread.run.student import StudentCard


def render_model_card(
    job: Job, last: Round, card: StudentCard, inputs: Sequence[InputSummary]
) -> str:
    recipe = msgspec.to_builtins(job.recipe)
    if not re.fullmatch(r"facebook/[\w.-]+", job.recipe.tracking.carrier_model):
        recipe["tracking"]["carrier_model"] = "(left out, since it may be a path)"
    environment = jinja2.Environment(  # noqa: S701 (it is Markdown, and `plain` guards the names)
        loader=jinja2.PackageLoader("farread.report", "."),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters["plain"] = lambda name: re.sub(r"[^\w./@ -]", "?", name)
    return environment.get_template("model_card.md.j2").render(
        wording=wording,
        licence_of=licence_of,
        job=job,
        card=card,
        last=last,
        inputs=inputs,
        recipe=msgspec.toml.encode(recipe).decode(),
    )
