"""What to do when the footage gave too little. The bounds are rules of thumb."""

from collections.abc import Iterator, Sequence

from farread.evaluation.proof import MIN_FAR_TRACKS, Verdict
from farread.geometry.quads import FAR_PX
from farread.run.results import InputSummary
from farread.run.rounds import Round

FEW_TRACKS = 40
FEW_FAR_TRACKS = 20


def advise(last: Round, inputs: Sequence[InputSummary], verdict: Verdict) -> Iterator[str]:
    training = {part.stretch for part in last.split.training}
    clips = [clip for clip in last.labels.text(with_corrections=True) if clip.stretch in training]
    tracks = len({(clip.take, id_) for clip in clips for id_ in clip.track_ids})
    far_tracks = len({(clip.take, id_) for clip in clips for id_ in clip.far_track_ids})
    if tracks < FEW_TRACKS:
        yield (
            f"The student learnt from only {tracks} pieces of text, which is few. "
            "Add footage that passes signs, shop fronts or vehicles: name it to "
            "`farread learn` with the same --out, and only the new part is labelled."
        )
    if far_tracks < min(FEW_FAR_TRACKS, tracks / 2):
        yield (
            f"Only {far_tracks} of those it learnt from were ever under {FAR_PX} px. Add long, "
            "unbroken approaches, in which text is in view well before it can be read. If your "
            "pipeline shrinks frames, say so with --deploy-size."
        )
    if verdict.far_tracks < MIN_FAR_TRACKS:
        yield (
            f"The test had {verdict.far_tracks} pieces of far text, and needs {MIN_FAR_TRACKS}. "
            "Add footage, or name a drive to test on with --holdout."
        )
    parked, whole = sum(one.parked_seconds for one in inputs), sum(one.seconds for one in inputs)
    if parked > whole / 2:
        yield (
            f"Nothing moves in {parked / whole:.0%} of the footage. A parked camera teaches "
            "nothing, since its text never comes near."
        )
    if (empty := sum(not one.tracks for one in inputs)) > len(inputs) / 2:
        yield (
            f"{empty} of the {len(inputs)} inputs gave no text. `farread detect VIDEO --format "
            "overlay` shows what the teacher finds. If it can't read your script, name another "
            "--reader; if the picture is mirrored, flip it."
        )
