"""farread as gRPC services on Redis and an S3 bucket."""
