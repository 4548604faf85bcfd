"""SAM 2.1, through transformers: one point in, then that object's mask in frame after frame."""

import functools
from typing import Any

import cv2
import numpy as np
import torch
import transformers
from transformers import Sam2VideoConfig, Sam2VideoInferenceSession, Sam2VideoModel

from farread.arrays import Floats, Image
from farread.device import best_device, mixed_precision
from farread.errors import InputError
from farread.models.settings import PADDLEOCR as IMAGENET

PINNED_REVISIONS = {"facebook/sam2.1-hiera-tiny": "de431c4043854a71d8101e17995dfe596bf101a5"}


class Sam:
    """Follows one object at a time, so its memory is the same for any number of them."""

    def __init__(self, name: str, input_px: int) -> None:
        """`name` is a hub name or a folder. Every picture is resized to a square of `input_px`."""
        self._model, self._device, self._input_px = _load(name, input_px), best_device(), input_px
        self._session = Sam2VideoInferenceSession()
        self._count = 0

    def start(self, image: Image, point: Floats) -> Image:
        device = self._device
        self._session = Sam2VideoInferenceSession(
            inference_device=device,
            inference_state_device=device,
            video_storage_device=device,
            dtype=torch.float32,
        )
        self._count = 0
        place = torch.tensor(point * self._input_px / image.shape[1::-1], dtype=torch.float32)
        prompt = {"point_coords": place.view(1, 1, 1, 2), "point_labels": torch.ones(1, 1, 1).int()}
        self._session.add_point_inputs(self._session.obj_id_to_idx(0), 0, prompt)
        self._session.obj_with_new_inputs = [0]
        return self.step(image)

    def step(self, image: Image) -> Image:
        size = (self._input_px, self._input_px)
        pixels = torch.from_numpy(IMAGENET.apply(cv2.resize(image, size)[..., ::-1]))
        with mixed_precision(self._device):
            output = self._model(self._session, frame_idx=self._count, frame=pixels)
        self._forget_the_unused()
        self._count += 1
        logits = output.pred_masks[0, 0].float().cpu().numpy()
        return np.asarray(cv2.resize(logits, image.shape[1::-1]) > 0)

    def _forget_the_unused(self) -> None:
        """The session keeps every frame and output, but reads only the first and the last few."""
        config, session = self._model.config, self._session
        oldest = self._count - max(config.max_object_pointers_in_encoder, config.num_maskmem)
        session.output_dict_per_obj[0]["non_cond_frame_outputs"].pop(oldest, None)
        session.processed_frames = {}


@functools.cache
def _load(name: str, input_px: int) -> Any:
    transformers.logging.set_verbosity_error()  # type: ignore[no-untyped-call]
    transformers.logging.disable_progress_bar()  # type: ignore[no-untyped-call]
    revision = PINNED_REVISIONS.get(name, "main")
    try:
        config = _resized(Sam2VideoConfig.from_pretrained(name, revision=revision), input_px)
        loaded: Any = Sam2VideoModel.from_pretrained(
            name, config=config, revision=revision, use_safetensors=True, output_loading_info=True
        )
    except (OSError, ValueError, RuntimeError) as error:
        raise InputError(
            f"{name}: could not load SAM 2.1 from there ({type(error).__name__}); set the "
            "recipe's carrier_model to a folder that holds it"
        ) from error
    model, notes = loaded
    if notes["missing_keys"]:
        raise InputError(f"{name}: not a SAM 2.1 video model, since weights are missing")
    return model.to(best_device())


def _resized(config: Any, input_px: int) -> Any:
    config.image_size = config.prompt_encoder_config.image_size = input_px
    config.memory_attention_rope_feat_sizes = [input_px // 16] * 2
    config.vision_config.backbone_feature_sizes = [[input_px // step] * 2 for step in (4, 8, 16)]
    return config
