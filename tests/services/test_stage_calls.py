import cv2
import numpy as np
import pytest
from rig import refused
from support import open_frames

import farread
from farread.geometry.quads import ious
from farread.v1 import stages_pb2 as pb
from farread.v1 import stages_pb2_grpc as stubs

FRAME = 30


@pytest.fixture
def call(rig):
    def call(service, method, request, **options):
        with rig.channel(service) as channel:
            stub = getattr(stubs, f"{service.title()}ServiceStub")(channel)
            return getattr(stub, method)(request, metadata=rig.metadata, **options)

    return call


def png(video, index):
    return cv2.imencode(".png", open_frames(video).at(index))[1].tobytes()


def quad(points):
    return pb.Quad(xy=np.ravel(points).tolist())


def points(message):
    return np.float32(message.xy).reshape(4, 2)


def truth(streets, video, index):
    return next(one.quad for one in streets[video][index].labels if one.track_id == 70)


def test_detect_gives_what_the_library_does(call, video):
    found = call("detection", "Detect", pb.DetectRequest(picture=png(video, FRAME))).detections
    ours = farread.load("builtin")(open_frames(video).at(FRAME))
    assert [one.text for one in found] == [one.text for one in ours] != []
    assert np.array_equal([points(one.quad) for one in found], [one.quad for one in ours])


def test_detect_track_and_fuse_together_label_far_text(call, streets, video):
    looks = [
        pb.Look(
            frame=n,
            detections=call(
                "detection", "Detect", pb.DetectRequest(picture=png(video, n))
            ).detections,
        )
        for n in (38, 41)
    ]
    seed = pb.Seed(frame=41, quad=quad(truth(streets, video, 41)))
    tracks = call("points", "Track", pb.TrackRequest(video=video.read_bytes(), seeds=[seed])).tracks
    request = pb.FuseRequest(frame_count=45, width=640, height=352, looks=looks, tracks=tracks)
    (label,) = call("fusion", "Fuse", request).frames[0].labels
    assert (label.source, bool(label.text)) == ("points", True)
    assert ious(points(label.quad)[None], truth(streets, video, 0)[None]) > 0.7


def test_carry_takes_a_seed_back_by_its_sign(call, streets, video):
    seed = pb.Track(
        start_frame=1, steps=[pb.Step(quad=quad(truth(streets, video, 1)), confidence=1)]
    )
    (track,) = call(
        "carrier", "Carry", pb.CarryRequest(video=video.read_bytes(), tracks=[seed])
    ).tracks
    assert [step.carried for step in track.steps] == [True, False]
    assert points(track.steps[0].quad).mean(0) == pytest.approx(
        truth(streets, video, 0).mean(0), abs=5
    )


def test_train_gives_a_detector_and_stops_at_its_deadline(call, streets, video, tmp_path):
    labels = [pb.Label(quad=quad(one.quad)) for one in streets[video][FRAME].labels]
    examples = [pb.Example(picture=png(video, FRAME), labels=pb.FrameLabels(labels=labels))]
    with refused("DEADLINE_EXCEEDED"):
        endless = pb.TrainRequest(examples=examples, recipe="training.steps = 1000000")
        call("training", "Train", endless, timeout=2)
    request = pb.TrainRequest(examples=examples, recipe="training.steps = 3")
    trained = call("training", "Train", request, timeout=60)
    assert len(trained.losses) == 3
    (tmp_path / "a.onnx").write_bytes(trained.detector)
    assert farread.load(tmp_path / "a.onnx", reader="builtin")(open_frames(video).at(FRAME))


@pytest.mark.parametrize(
    ("service", "method", "request_", "cause"),
    [
        ("detection", "Detect", pb.DetectRequest(picture=b"text"), "not a readable picture"),
        ("points", "Track", pb.TrackRequest(), "the file is empty"),
        ("carrier", "Carry", pb.CarryRequest(video=b"text"), "not a video"),
        ("fusion", "Fuse", pb.FuseRequest(frame_count=10**9, width=1, height=1), "frames"),
        ("fusion", "Fuse", pb.FuseRequest(frame_count=1, width=1, height=1, tracks=[{}]), "a step"),
        ("training", "Train", pb.TrainRequest(), "no example"),
    ],
)
def test_bad_input_is_an_invalid_argument(call, service, method, request_, cause):
    with refused("INVALID_ARGUMENT", cause):
        call(service, method, request_)


@pytest.mark.parametrize(
    ("frame", "xy"), [(45, [0, 0, 9, 0, 9, 9, 0, 9]), (0, [1]), (0, [np.nan] * 8)]
)
def test_a_bad_seed_is_an_invalid_argument(call, video, frame, xy):
    request = pb.TrackRequest(video=video.read_bytes(), seeds=[pb.Seed(frame=frame, quad=quad(xy))])
    with refused("INVALID_ARGUMENT"):
        call("points", "Track", request)
