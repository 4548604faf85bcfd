"""What runs against a Kubernetes cluster, or in it."""
