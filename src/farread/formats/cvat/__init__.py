"""CVAT's own XML, version 1.1. Frames count from 0."""

TEXT, IGNORE = "text", "ignore"
"""The two labels. The first has an attribute of the same name, for the transcript."""
