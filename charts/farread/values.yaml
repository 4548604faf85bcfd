image:
  # Required, without a tag. Build it from deploy/Dockerfile.
  repository: ""
  # The default is <appVersion>-<target>.
  tag: ""
  target: cuda
  pullPolicy: IfNotPresent
  pullSecrets: []

# Where the services that take a GPU run.
gpu:
  label: nvidia.com/gpu.product
  # Any of these values of the label. With none, any node that has the resource will do.
  products: [NVIDIA-RTX-A6000, NVIDIA-RTX-A6000-SHARED]
  resource: nvidia.com/gpu
  runtimeClassName: ""
  tolerations:
    - {key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}

# Each also takes nodeSelector and tolerations. `maxReplicas` counts only with KEDA.
services:
  gateway:
    replicas: 1
    gpu: false
    resources:
      requests: {cpu: 500m, memory: 1Gi}
      limits: {cpu: 2, memory: 3Gi}
  detection:
    replicas: 1
    maxReplicas: 4
    gpu: true
    resources:
      requests: {cpu: 2, memory: 4Gi}
      limits: {cpu: 4, memory: 8Gi}
  points:
    # So many keep up with one detection pod on a GPU: see docs/kubernetes.md#size.
    replicas: 4
    maxReplicas: 32
    # `auto` takes one only if models.allowCoTracker is set.
    gpu: auto
    resources:
      requests: {cpu: 1, memory: 2Gi}
      limits: {cpu: 2, memory: 4Gi}
  carrier:
    replicas: 1
    maxReplicas: 4
    gpu: true
    resources:
      requests: {cpu: 1, memory: 4Gi}
      limits: {cpu: 4, memory: 8Gi}
  fusion:
    replicas: 2
    maxReplicas: 8
    gpu: false
    resources:
      requests: {cpu: 1, memory: 2Gi}
      limits: {cpu: 2, memory: 4Gi}
  training:
    replicas: 1
    maxReplicas: 1
    gpu: true
    resources:
      requests: {cpu: 4, memory: 8Gi}
      limits: {cpu: 8, memory: 16Gi}

# For each pod: /dev/shm, which counts toward its memory, and /tmp.
sharedMemory: 1Gi
scratch: 8Gi

# More settings from docs/services.md, as strings, such as FARREAD_MAX_UNFINISHED_JOBS: "50".
env: {}

models:
  # Hub names, or paths such as /models/teacher.
  teacher: ""
  reader: ""
  carrier: ""
  # Others that a job may name, as name: model.
  otherTeachers: {}
  # CoTracker3 is for non-commercial use only.
  allowCoTracker: false
  # A ReadWriteMany claim for downloads. Without it, each new pod downloads into its scratch space.
  cacheClaim: ""
  # A claim with model files, mounted read-only at /models. With it, the hub is never asked.
  volumeClaim: ""

auth:
  # A Secret with the key `token`, in place of a generated one.
  existingSecret: ""

redis:
  # A Secret with the key `url`, for a Redis of your own.
  existingSecret: ""
  image: redis:8.8.0
  size: 2Gi
  storageClassName: ""
  resources:
    requests: {cpu: 100m, memory: 256Mi}
    limits: {cpu: 1, memory: 1Gi}

s3:
  # A Secret with the keys `url`, `access-key` and `secret-key`, for a store of your own.
  existingSecret: ""
  bucket: farread

minio:
  image: pgsty/silo:RELEASE.2026-11-12T00-00-00Z
  # Fixed at install. To grow it later, patch the claim and leave this as it is.
  size: 500Gi
  storageClassName: ""
  resources:
    requests: {cpu: 500m, memory: 1Gi}
    limits: {cpu: 4, memory: 4Gi}

# Scale the workers with their work, down to zero. Needs KEDA 2.17 or later.
keda:
  enabled: false
  cooldownSeconds: 300

networkPolicy:
  enabled: true
  # Who may call the services' gRPC APIs, read their metrics, and reach the chart's MinIO.
  grpcFrom: [{podSelector: {}}]
  metricsFrom: [{namespaceSelector: {}}]
  minioFrom: []

ingress:
  enabled: false
  className: ""
  host: ""
  tlsSecret: ""
  # Who may reach the gateway on its behalf.
  from: [{namespaceSelector: {}}]
  # The controller must speak gRPC to the gateway, and allow long calls of any size.
  annotations:
    nginx.ingress.kubernetes.io/backend-protocol: GRPC
    nginx.ingress.kubernetes.io/proxy-body-size: "0"
    nginx.ingress.kubernetes.io/proxy-read-timeout: "3600"
    nginx.ingress.kubernetes.io/proxy-send-timeout: "3600"

serviceMonitor:
  enabled: false
  labels: {}
