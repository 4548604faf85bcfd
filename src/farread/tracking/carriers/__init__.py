"""Carrier trackers: they follow the thing that the text is on."""
