{{- range $name, $values := .Values.services }}
{{- $service := deepCopy $values }}
{{- if eq (toString $service.gpu) "auto" }}{{ $_ := set $service "gpu" $.Values.models.allowCoTracker }}{{ end }}
{{- $gpus := ternary (dict "limits" (dict $.Values.gpu.resource 1)) dict $service.gpu }}
{{- $live := lookup "apps/v1" "Deployment" $.Release.Namespace (print (include "farread.name" $) "-" $name) }}
{{- $isUnchanged := eq (dig "metadata" "annotations" "farread/replicas" "" $live) (toString $service.replicas) }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "farread.metadata" (list $ $name) | nindent 2 }}
  annotations:
    farread/gpu: {{ toJson $.Values.gpu | quote }} # for `farread scale`
    farread/replicas: {{ ternary "keda" $service.replicas (and $.Values.keda.enabled (ne $name "gateway")) | quote }}
spec:
  {{- if or (not $.Values.keda.enabled) (eq $name "gateway") }}
  # What was scaled by hand stays, until the value itself changes.
  replicas: {{ ternary (dig "spec" "replicas" 0 $live) $service.replicas $isUnchanged }}
  {{- end }}
  # The old pod goes first: there may be no spare GPU, and a second gateway only waits.
  strategy: {rollingUpdate: {maxSurge: 0, maxUnavailable: 1}}
  progressDeadlineSeconds: 1800
  selector:
    matchLabels: {{- include "farread.labels" (list $ $name) | nindent 6 }}
  template:
    metadata:
      labels: {{- include "farread.labels" (list $ $name) | nindent 8 }}
    spec:
      {{- include "farread.pod" $ | nindent 6 }}
      {{- include "farread.placement" (list $ $service) | nindent 6 }}
      terminationGracePeriodSeconds: 60
      volumes: {{- include "farread.volumes" $ | nindent 8 }}
      containers:
        - name: {{ $name }}
          {{- include "farread.image" $ | nindent 10 }}
          {{- include "farread.containerSecurity" $ | nindent 10 }}
          command: [farread, serve, {{ $name }}, "--listen=0.0.0.0:50051", "--metrics=0.0.0.0:9090"]
          ports: [{name: grpc, containerPort: 50051}, {name: metrics, containerPort: 9090}]
          env: {{- include "farread.env" $ | nindent 12 }}
            - {name: FARREAD_DEVICE, value: {{ ternary "cuda" "cpu" $service.gpu }}}
          volumeMounts: {{- include "farread.mounts" $ | nindent 12 }}
          resources: {{ toJson (mergeOverwrite $service.resources $gpus) }}
          # Twenty minutes to download models. Tasks run beside the probes, so they may take any time.
          startupProbe: {grpc: {port: 50051}, periodSeconds: 3, timeoutSeconds: 3, failureThreshold: 400}
          readinessProbe: {grpc: {port: 50051}, periodSeconds: 10, timeoutSeconds: 10}
          livenessProbe: {grpc: {port: 50051}, periodSeconds: 20, timeoutSeconds: 15, failureThreshold: 6}
---
apiVersion: v1
kind: Service
metadata: {{- include "farread.metadata" (list $ $name) | nindent 2 }}
spec:
  selector: {{- include "farread.labels" (list $ $name) | nindent 4 }}
  ports:
    - {name: grpc, port: 50051, appProtocol: kubernetes.io/h2c}
    - {name: metrics, port: 9090}
{{- end }}
