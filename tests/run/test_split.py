import itertools

from hypothesis import given, strategies

from farread.run.split import ClipText, split_again, split_clips
from farread.video.clips import Stretch

track_ids = strategies.frozensets(strategies.integers(1, 8), max_size=4)
footage = strategies.lists(strategies.tuples(track_ids, track_ids), min_size=1, max_size=30).map(
    lambda clips: [
        ClipText(
            Stretch(f"video {n // 5}", n % 5 * 100, n % 5 * 100 + 100),
            near | far,
            far,
            str(n // 10),
        )
        for n, (near, far) in enumerate(clips)
    ]
)


def stretches(parts):
    return {part.stretch for part in parts}


@given(footage)
def test_training_tuning_and_proof_share_no_frame_and_no_scored_track(clips):
    split, shown = split_clips(clips, (), (), 100), {clip.stretch: clip.track_ids for clip in clips}

    def scored(parts):
        return {
            (p.stretch.recording, i) for p in parts for i in shown[p.stretch] - p.excused_track_ids
        }

    for a, b in itertools.combinations((split.training, split.tuning, split.proof), 2):
        assert not stretches(a) & stretches(b)
        assert not scored(a) & scored(b)
    with_text = sum(bool(clip.track_ids) for clip in clips)
    assert [bool(split.training), bool(split.proof), bool(split.tuning)] == [
        with_text > n for n in range(3)
    ]


@given(footage, strategies.integers(1, 30))
def test_what_was_trained_on_is_never_held_out_when_footage_is_added(clips, count):
    learnt = stretches(split_clips(clips[:count], (), (), 100).training)
    later = split_clips(clips, (), learnt, 100)
    assert not learnt & stretches(later.proof + later.tuning)


@given(footage, strategies.integers(1, 12))
def test_a_resumed_run_splits_as_it_did_before(clips, max_training_clips):
    first = split_clips(clips, (), (), max_training_clips)
    assert split_clips(clips[::-1], (), stretches(first.training), max_training_clips) == first


@given(footage)
def test_named_videos_are_the_whole_proof_and_have_no_other_use(clips):
    split = split_clips(clips, {"video 0"}, (), 100)
    assert stretches(split.proof) == {clip.stretch for clip in clips[:5] if clip.track_ids}
    assert all(part.stretch.recording != "video 0" for part in split.training + split.tuning)


@given(footage, strategies.integers(1, 12))
def test_a_split_in_time_tests_on_the_last_third_of_each_recording(clips, max_training_clips):
    split = split_clips(clips, (), (), max_training_clips, in_time=True)
    for recording in {clip.stretch.recording for clip in clips}:
        row = [c.stretch for c in clips if c.track_ids and c.stretch.recording == recording]
        assert stretches(split.proof) & set(row) == set(row[[0, 1, 1, 2, 3, 3][len(row)] :])
    assert not stretches(split.proof) & stretches(split.training + split.tuning)
    assert split_clips(clips, (), stretches(split.training), max_training_clips, True) == split


@given(footage)
def test_a_later_round_keeps_each_clips_use_and_excuses_its_own_tracks(clips):
    first = split_clips(clips, (), (), 100)
    later = split_again(
        first, [ClipText(c.stretch, frozenset({9}), frozenset(), c.take) for c in clips], ()
    )
    for use in ("training", "tuning", "proof"):
        assert stretches(getattr(later, use)) == stretches(getattr(first, use))
    learnt = {part.stretch.recording for part in first.training}
    assert all(p.excused_track_ids == {9} for p in later.proof if p.stretch.recording in learnt)


def test_footage_cut_into_other_clips_still_counts_as_trained_on():
    clips = [
        ClipText(Stretch("v", n, n + 50), frozenset({n}), frozenset({n}), "v")
        for n in range(0, 200, 50)
    ]
    split = split_clips(clips, (), [Stretch("v", 0, 160)], 100)
    assert not split.proof + split.tuning
