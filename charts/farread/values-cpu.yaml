# A cluster with no GPUs.
image:
  target: cpu
services:
  detection:
    gpu: false
    resources: {requests: {cpu: 1, memory: 2Gi}}
  points:
    gpu: false
  carrier:
    gpu: false
    resources: {requests: {cpu: 500m, memory: 2Gi}}
  training:
    gpu: false
    resources: {requests: {cpu: 2, memory: 4Gi}}
