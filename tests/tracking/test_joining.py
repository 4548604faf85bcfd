from support import box, sighting, track

from farread.detection import Look
from farread.models.protocols import Detection
from farread.recipe import Labelling
from farread.tracking.joining import join_tracks, vote
from farread.tracking.seeds import choose_seeds, whole_sightings
from farread.video.clips import Clip

CLIPS = [Clip(0, 10, 0, 20), Clip(10, 20, 0, 30), Clip(20, 30, 10, 30)]


def path(frames, y=0):
    return [box(5 * index, y, 40, 6 + index / 2) for index in frames]


def test_a_word_tracked_from_both_sides_of_a_clip_edge_gets_one_id():
    early = track(0, path(range(20)))
    late = track(10, path(range(10, 30)), [sighting(25, box(125, 0))])
    other = track(10, path(range(10, 30), y=50), [sighting(25, box(125, 50), "BANK")])
    first, middle, last = join_tracks(CLIPS, [[early], [], [late, other]])
    assert first.identities[0] == last.identities[0] != last.identities[1]
    assert first.identities[0].text == "EXIT"
    assert first.track_ids == first.far_track_ids == {first.identities[0].track_id}
    assert len(middle.track_ids) == 2
    assert not last.far_track_ids


def test_a_trail_that_lands_on_the_next_number_plate_does_not_merge_the_two():
    gone = track(0, path(range(10)), [sighting(1, box(5, 0), "KA Y 9649")], gaps=range(2, 6))
    following = track(5, path(range(5, 10)), [sighting(9, box(45, 0), "KA FU 567")])
    (clip,) = join_tracks(CLIPS[:1], [[gone, following]])
    assert [identity.text for identity in clip.identities] == ["KA Y 9649", "KA FU 567"]


def test_words_whose_paths_only_cross_stay_apart():
    crossing = [box(5 * index, 3 * (index - 5), 40, 8) for index in range(10)]
    (clip,) = join_tracks(CLIPS[:1], [[track(0, path(range(10))), track(0, crossing)]])
    assert clip.identities[0].track_id != clip.identities[1].track_id


def test_the_transcript_is_the_one_that_the_clear_frames_agree_on():
    texts = ["Pharmacy", "Pharnacy", "PHARMACY", "Phamacy"]
    assert (
        vote([sighting(n, box(0, 0), t, 0.9 - n / 100) for n, t in enumerate(texts)]) == "Pharmacy"
    )


def test_a_reading_that_nothing_backs_confirms_no_text():
    assert vote([sighting(0, box(0, 0), "III", 0.99)]) == ""
    assert vote([sighting(0, box(0, 0), "WI", 0.8), sighting(1, box(0, 0), "00", 0.8)]) == ""


def test_one_reading_of_a_word_is_backed_by_a_second_detection():
    assert vote([sighting(0, box(0, 0), "SALE", 0.8), sighting(3, box(0, 0), "")]) == "SALE"


def test_the_pieces_of_a_word_before_and_after_it_was_hidden_get_one_id():
    whole = path(range(20))
    before = track(0, whole[:14], [sighting(2, whole[2])], gaps=range(6, 14))
    after = track(12, whole[12:], [sighting(15, whole[15])])
    elsewhere = track(12, path(range(12, 20), y=60), [sighting(15, box(75, 60))])
    (clip,) = join_tracks([Clip(0, 20, 0, 20)], [[before, after, elsewhere]])
    assert [identity.track_id for identity in clip.identities] == [1, 1, 2]


def test_the_seed_is_the_clearest_whole_sighting_of_each_word():
    def look(index, *found):
        return Look(index, (300, 200), tuple(Detection(quad, 0.9, *read) for quad, *read in found))

    looks = [
        look(0, (box(50, 50, 40, 14), "EXIT", 0.99), (box(50, 90, 40, 14), "I", 0.99)),
        look(3, (box(50, 50, 60, 22), "Exit", 0.99)),
        look(6, (box(50, 50, 80, 28), "EXIT", 0.75)),
        look(9, (box(200, 50, 100, 32), "EXIT", 0.99)),  # cut by the frame's edge
    ]
    seeds = choose_seeds(whole_sightings(looks, Labelling()))
    assert [(seed.frame_index, seed.legible) for seed in seeds] == [(3, True), (0, False)]
