{{- define "farread.name" -}}
{{ ternary .Release.Name (print .Release.Name "-farread") (contains "farread" .Release.Name) | trunc 40 | trimSuffix "-" }}
{{- end }}

{{- define "farread.releaseLabels" -}}
app.kubernetes.io/name: farread
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{/* These take (list $ COMPONENT). */}}
{{- define "farread.labels" -}}
{{ include "farread.releaseLabels" (first .) }}
app.kubernetes.io/component: {{ last . }}
{{- end }}

{{- define "farread.metadata" -}}
name: {{ include "farread.name" (first .) }}-{{ last . }}
namespace: {{ (first .).Release.Namespace | quote }}
labels: {{- include "farread.labels" . | nindent 2 }}
{{- end }}

{{- define "farread.tokenSecret" -}}
{{ .Values.auth.existingSecret | default (print (include "farread.name" .) "-credentials") }}
{{- end }}
