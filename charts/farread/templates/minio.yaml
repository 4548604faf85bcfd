{{- define "farread.minio" -}}
{{- $secret := print (include "farread.name" .) "-credentials" -}}
args: [server, /data, --address, "0.0.0.0:9000", --certs-dir, /tmp/certs, --quiet]
env:
{{ include "farread.fromSecret" (list "MINIO_ROOT_USER" $secret "access-key") }}
{{ include "farread.fromSecret" (list "MINIO_ROOT_PASSWORD" $secret "secret-key") }}
- {name: HOME, value: /tmp}
- {name: MINIO_BROWSER, value: "off"}
- {name: MINIO_UPDATE, value: "off"}
readinessProbe: {httpGet: {path: /minio/health/ready, port: 9000}, timeoutSeconds: 5}
livenessProbe: {httpGet: {path: /minio/health/live, port: 9000}, timeoutSeconds: 10, failureThreshold: 12}
{{- end }}

{{- if not .Values.s3.existingSecret }}
{{ include "farread.store" (list . "minio" 9000 (include "farread.minio" .)) }}
{{- end }}
