"""A process for each core, since the tracker holds Python's lock.

A pool from `multiprocessing` would run the user's script again in each process, and one from joblib
would go on writing after its parent was killed.
"""
