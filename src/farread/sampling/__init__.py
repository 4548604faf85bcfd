"""The crops that stand in for the video once it is labelled."""
