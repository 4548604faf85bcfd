"""Quads and their arithmetic, in NumPy and OpenCV only."""
