"""Synthetic words and footage with exact truth, for the demo and the built-in teacher."""
