# A cluster with no GPUs.
image:
  target: cpu
services:
  detection:
    gpu: false
    resources: {requests: {cpu: 3, memory: 4Gi}}
  points:
    replicas: 2
    gpu: false
  carrier:
    gpu: false
    resources: {requests: {cpu: 500m, memory: 2Gi}}
  training:
    gpu: false
    resources: {requests: {cpu: 2, memory: 4Gi}}
