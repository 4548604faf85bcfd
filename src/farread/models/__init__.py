"""Detectors and readers, and where they come from."""
