{{- if .Values.serviceMonitor.enabled }}
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: {{ include "farread.name" . }}
  namespace: {{ quote .Release.Namespace }}
  labels: {{ toJson (merge (include "farread.releaseLabels" . | fromYaml) .Values.serviceMonitor.labels) }}
spec:
  selector:
    matchLabels: {{- include "farread.releaseLabels" . | nindent 6 }}
  endpoints:
    - {port: metrics, honorLabels: true} # or Prometheus would rename our `service` label
{{- end }}
