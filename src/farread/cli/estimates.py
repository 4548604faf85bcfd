"""What `--dry-run` prints."""

from tqdm import tqdm

from farread.forecast.scaling import Estimate


def describe_estimate(found: Estimate) -> list[str]:
    costs = {"Labelling:": (total := found.labelling)}
    if found.training:
        costs |= {"Training:": found.training, "In all:": (total := total + found.training)}
    lines = [
        f"Sampled {_time(found.sampled_seconds)} of {_time(found.footage_seconds)} of footage. "
        "On this machine, expect about:",
        *(
            f"  {name:<11}{_time(cost.seconds)}, and {_size(cost.disk_bytes)} of disk"
            for name, cost in costs.items()
        ),
        f"  {'Tracks:':<11}{_about(found.tracks)}, with {_about(found.labels)} labels, "
        f"{_about(found.far_labels)} of them far",
    ]
    if not found.tracks:
        lines.append("The sample has nothing to learn from: no legible text that moves.")
    if total.disk_bytes > found.free_bytes:
        lines.append(f"That will NOT fit: the run's disk has {_size(found.free_bytes)} free.")
    return [*lines, "Nothing was written. Leave out --dry-run to start."]


def _time(seconds: float) -> str:
    units = (("days", 86400), ("hours", 3600), ("minutes", 60))
    name, unit = next((pair for pair in units if seconds >= 2 * pair[1]), ("seconds", 1))
    return f"{seconds / unit:,.{int(unit > 1 and seconds < 10 * unit)}f} {name}"


def _size(count: float) -> str:
    return tqdm.format_sizeof(count, "B")


def _about(count: int) -> str:
    return f"{round(count, 2 - len(str(count))):,}"
