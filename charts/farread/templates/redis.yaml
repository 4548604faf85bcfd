{{- define "farread.redis" -}}
command: [redis-server]
args: [--bind, 0.0.0.0, --requirepass, $(PASSWORD), --dir, /data, --appendonly, "yes", --maxmemory-policy, noeviction]
env:
{{ include "farread.fromSecret" (list "PASSWORD" (print (include "farread.name" .) "-credentials") "redis-password") }}
readinessProbe: {tcpSocket: {port: 6379}}
livenessProbe: {tcpSocket: {port: 6379}, failureThreshold: 6}
{{- end }}

{{- if not .Values.redis.existingSecret }}
{{ include "farread.store" (list . "redis" 6379 (include "farread.redis" .)) }}
{{- end }}
