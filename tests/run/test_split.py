import itertools

from hypothesis import given, strategies

from farread.run.split import ClipText, split_clips
from farread.video.clips import Stretch

track_ids = strategies.frozensets(strategies.integers(1, 8), max_size=4)
footage = strategies.lists(strategies.tuples(track_ids, track_ids), min_size=1, max_size=30).map(
    lambda clips: [
        ClipText(Stretch(f"video {n // 5}", n % 5 * 100, n % 5 * 100 + 100), near | far, far)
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


def test_footage_cut_into_other_clips_still_counts_as_trained_on():
    clips = [
        ClipText(Stretch("v", n, n + 50), frozenset({n}), frozenset({n})) for n in range(0, 200, 50)
    ]
    split = split_clips(clips, (), [Stretch("v", 0, 160)], 100)
    assert not split.proof + split.tuning
