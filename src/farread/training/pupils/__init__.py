"""Each kind of model that can be trained: its batches, its loss and its export."""
