import threading

import pytest

from farread.errors import InputError
from farread.stopping import StoppedError, run_until
from farread.video.index import build_index
from farread_services import footage
from farread_services.bucket import Bucket
from farread_services.config import read_config


@pytest.mark.parametrize("failure", [StoppedError, InputError])
def test_a_read_that_fails_in_mid_video_is_never_taken_for_its_end(
    rig, video, monkeypatch, failure
):
    for name, value in rig.settings.items():
        monkeypatch.setenv(name, value)
    monkeypatch.setattr(footage, "READ_BYTES", 4096)
    rig.put("cut/a.mp4", video.read_bytes())
    bucket, stop = Bucket(read_config()), threading.Event()
    blob, read_range = bucket.find("cut/a.mp4"), bucket.read_range

    def read_until_halfway(blob, offset, length):
        if 0.4 < offset / blob.size < 0.8:
            stop.set() if failure is StoppedError else rig.put(blob.key, b"replaced")
        return read_range(blob, offset, length)

    source = footage.Video("a.mp4", (blob,)).source(bucket)
    assert build_index(source).frame_count == 45
    bucket.read_range = read_until_halfway
    with pytest.raises(failure):
        run_until(stop, lambda: build_index(source))
