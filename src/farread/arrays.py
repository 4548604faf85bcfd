"""The arrays that pass between modules, and their shapes."""

from typing import Any, TypeAlias

from numpy.typing import NDArray

# OpenCV's stubs don't carry dtypes through its calls, so the dtypes are stated here, not checked.

Image: TypeAlias = NDArray[Any]
"""uint8 (height, width, 3) in BGR order, or (height, width) where a name says grey."""

Floats: TypeAlias = NDArray[Any]
"""Floating point, of the shape that its user states."""

Quad: TypeAlias = NDArray[Any]
"""float32 (4, 2): x and y of the corners, clockwise from the text's top left.

The pixel in column `i` covers x from `i` to `i + 1`, so scaling a picture scales its quads exactly.
"""

Quads: TypeAlias = NDArray[Any]
"""float32 (count, 4, 2)."""
