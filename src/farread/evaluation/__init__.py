"""Scoring detectors against labels."""
