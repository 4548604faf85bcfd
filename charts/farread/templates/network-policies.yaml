{{- if .Values.networkPolicy.enabled }}
{{- $policy := .Values.networkPolicy }}
{{- $release := include "farread.releaseLabels" . | fromYaml }}
{{- $ours := list (dict "podSelector" (dict "matchLabels" $release)) }}
{{- $rules := dict
  "redis" (dict "store" $ours)
  "minio" (dict "store" (concat $ours $policy.minioFrom)) }}
{{- range $name, $_ := .Values.services }}
{{- $proxies := ternary $.Values.ingress.from list (and $.Values.ingress.enabled (eq $name "gateway")) }}
{{- $_ := set $rules $name (dict "grpc" (concat $ours $policy.grpcFrom $proxies) "metrics" (concat $ours $policy.metricsFrom)) }}
{{- end }}
{{- range $name, $ports := $rules }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {{- include "farread.metadata" (list $ $name) | nindent 2 }}
spec:
  podSelector:
    matchLabels: {{- include "farread.labels" (list $ $name) | nindent 6 }}
  # The stores call nobody. The services may need the hub, or stores outside the cluster.
  policyTypes: [Ingress{{ if hasKey $ports "store" }}, Egress{{ end }}]
  ingress:
    {{- range $port, $peers := $ports }}
    - {ports: [{port: {{ $port }}}], from: {{ toJson $peers }}}
    {{- end }}
{{- end }}
{{- end }}
