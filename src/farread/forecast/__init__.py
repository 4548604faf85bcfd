"""What a run would cost, from a trial on a sample of its footage."""
