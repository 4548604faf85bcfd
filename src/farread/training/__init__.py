"""From labels to a student: batches, targets, the loop and the export."""
