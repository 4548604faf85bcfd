# One machine with one GPU of any kind, which training takes. If the GPU is time-sliced into
# three or more, set only `gpu.products`, and detection and carriers use it too.
gpu:
  products: []
services:
  detection:
    gpu: false
    resources: {requests: {cpu: 1, memory: 2Gi}}
  points:
    replicas: 1
    gpu: false
  carrier:
    gpu: false
    resources: {requests: {cpu: 500m, memory: 2Gi}}
  fusion:
    replicas: 1
  training:
    resources: {requests: {cpu: 2, memory: 4Gi}}
