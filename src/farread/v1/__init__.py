"""The gRPC messages and stubs, generated from `protos` by `scripts/protos.py`."""
