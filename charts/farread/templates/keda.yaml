{{- if .Values.keda.enabled }}
{{- $release := include "farread.name" . }}
{{- range $name, $service := omit .Values.services "gateway" }}
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata: {{- include "farread.metadata" (list $ $name) | nindent 2 }}
spec:
  scaleTargetRef: {name: {{ $release }}-{{ $name }}}
  minReplicaCount: 0
  maxReplicaCount: {{ $service.maxReplicas }}
  pollingInterval: 10
  cooldownPeriod: {{ int $.Values.keda.cooldownSeconds }}
  triggers:
    # The queue in Redis is kept short so that jobs take turns. Only the gateway knows all the work.
    - type: metrics-api
      metadata:
        url: http://{{ $release }}-gateway.{{ $.Release.Namespace }}.svc:9090/metrics
        format: prometheus
        valueLocation: farread_queue_depth{service="{{ $name }}"}
        targetValue: "1"
{{- end }}
{{- end }}
