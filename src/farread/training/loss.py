"""The detector's loss."""

from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits


def kernel_loss(logits: Tensor, kernels: Tensor, weights: Tensor) -> Tensor:
    """Cross-entropy for each pixel of text, plus Dice. All three have one shape.

    PP-OCR's own loss dwells on the background pixels that look most like text. Here those are
    often far text that no track reached, so every background pixel counts the same.
    """
    text_px = (kernels * weights).sum()
    entropy = binary_cross_entropy_with_logits(logits, kernels, weights, reduction="sum")
    marked = logits.sigmoid() * weights
    dice = 1 - (2 * (marked * kernels).sum() + 1) / (marked.sum() + text_px + 1)
    return entropy / text_px.clamp(min=logits.numel() / 100) + dice
