"""Prints, as JSON, what a tool's own reader makes of an export: own_readers.py FORMAT PATH"""

import json
import sys
import tempfile
from pathlib import Path


def cvat(path):
    """Datumaro is the library that CVAT's converters are built on."""
    from datumaro.plugins.data_formats.cvat.base import CvatBase

    return [
        [
            int(item.attributes["frame"]),
            shape.attributes.get("text"),
            list(map(float, shape.points)),
        ]
        for item in CvatBase(path)
        for shape in item.annotations
        if not shape.attributes["outside"]
    ]


def yolo(path):
    from ultralytics.data.dataset import YOLODataset
    from ultralytics.data.utils import check_det_dataset

    data = check_det_dataset(path, autodownload=False)
    return {
        split: {
            Path(one["im_file"]).stem: [(s * one["shape"][::-1]).tolist() for s in one["segments"]]
            for one in YOLODataset(data[split], data=data, task="obb", augment=False).labels
        }
        for split in ("train", "val")
    }


def paddleocr(path):
    from paddlex.modules.text_detection.dataset_checker.dataset_src import check as check_det
    from paddlex.modules.text_recognition.dataset_checker.dataset_src import check as check_rec

    with tempfile.TemporaryDirectory() as scratch:
        return [check_det(f"{path}/det", scratch), check_rec(f"{path}/rec", scratch)]


if __name__ == "__main__":
    print("\n" + json.dumps(globals()[sys.argv[1]](sys.argv[2])))
