"""Finding footage, decoding it and cutting it into clips."""
