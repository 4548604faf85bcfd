apiVersion: v2
name: farread
description: Teach a text detector to see far text, from unlabelled video.
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.27.0-0" # for gRPC probes
