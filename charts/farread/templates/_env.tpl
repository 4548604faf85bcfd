{{/* Takes (list VARIABLE SECRET KEY). */}}
{{- define "farread.fromSecret" -}}
- name: {{ index . 0 }}
  valueFrom: {secretKeyRef: {name: {{ index . 1 | quote }}, key: {{ index . 2 }}}}
{{- end }}

{{- define "farread.env" -}}
{{- $name := include "farread.name" . }}
{{- $own := print $name "-credentials" -}}
{{ include "farread.fromSecret" (list "FARREAD_TOKEN" (include "farread.tokenSecret" .) "token") }}
{{- with .Values.redis.existingSecret }}
{{ include "farread.fromSecret" (list "FARREAD_REDIS_URL" . "url") }}
{{- else }}
{{ include "farread.fromSecret" (list "REDIS_PASSWORD" $own "redis-password") }}
- {name: FARREAD_REDIS_URL, value: "redis://:$(REDIS_PASSWORD)@{{ $name }}-redis:6379"}
{{- end }}
{{- with .Values.s3.existingSecret }}
{{ include "farread.fromSecret" (list "FARREAD_S3_URL" . "url") }}
{{- else }}
- {name: FARREAD_S3_URL, value: "http://{{ $name }}-minio:9000"}
{{- end }}
{{- $s3 := .Values.s3.existingSecret | default $own }}
{{ include "farread.fromSecret" (list "AWS_ACCESS_KEY_ID" $s3 "access-key") }}
{{ include "farread.fromSecret" (list "AWS_SECRET_ACCESS_KEY" $s3 "secret-key") }}
{{- /* Without this, torch and ONNX Runtime start a thread for each of the node's cores. */}}
- {name: OMP_NUM_THREADS, valueFrom: {resourceFieldRef: {resource: limits.cpu}}}
{{- $models := .Values.models }}
{{- if and $models.volumeClaim (not (regexMatch "^(/models|builtin$)" $models.teacher)) }}
{{- fail "with models.volumeClaim, set models.teacher to a path such as /models/teacher" }}
{{- end }}
{{- $others := list }}
{{- range $alias, $model := $models.otherTeachers }}
{{- $others = append $others (print $alias "=" $model) }}
{{- end }}
{{- $settings := dict
  "HOME" "/tmp"
  "XDG_CACHE_HOME" (empty $models.cacheClaim | ternary "/tmp/cache" "/cache")
  "HF_HUB_OFFLINE" (and $models.volumeClaim "1")
  "TORCH_HOME" (and $models.volumeClaim "/models/torch")
  "FARREAD_BUCKET" .Values.s3.bucket
  "FARREAD_TEACHER" $models.teacher
  "FARREAD_READER" $models.reader
  "FARREAD_CARRIER_MODEL" $models.carrier
  "FARREAD_OTHER_TEACHERS" (join "," $others)
  "FARREAD_ALLOW_COTRACKER" $models.allowCoTracker }}
{{- range $variable, $value := mergeOverwrite $settings .Values.env }}
{{- if $value }}
- {name: {{ quote $variable }}, value: {{ quote $value }}}
{{- end }}
{{- end }}
{{- end }}
