"""Point trackers: they follow the text itself."""
