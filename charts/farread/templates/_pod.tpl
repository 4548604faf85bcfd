{{/* What every pod has: the restricted Pod Security level, and no access to the cluster's API. */}}
{{- define "farread.pod" -}}
automountServiceAccountToken: false
enableServiceLinks: false
imagePullSecrets: {{ toJson .Values.image.pullSecrets }}
securityContext:
  runAsNonRoot: true
  runAsUser: 10001
  runAsGroup: 10001
  fsGroup: 10001
  fsGroupChangePolicy: OnRootMismatch
  seccompProfile: {type: RuntimeDefault}
{{- end }}

{{- define "farread.containerSecurity" -}}
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: {drop: [ALL]}
{{- end }}

{{- define "farread.image" -}}
{{- $tag := .Values.image.tag | default (print .Chart.AppVersion "-" .Values.image.target) -}}
image: {{ print (required "set image.repository" .Values.image.repository) ":" $tag | quote }}
imagePullPolicy: {{ .Values.image.pullPolicy }}
{{- end }}

{{/* Takes (list $ SERVICE'S VALUES). */}}
{{- define "farread.placement" -}}
{{- $gpu := (first .).Values.gpu }}
{{- $service := last . }}
{{- if and $service.gpu (eq (first .).Values.image.target "cpu") }}
{{- fail "the cpu image can't use the GPUs that the services ask for: install with values-cpu.yaml" }}
{{- end -}}
nodeSelector: {{ toJson ($service.nodeSelector | default dict) }}
tolerations: {{ toJson (concat ($service.tolerations | default list) (ternary $gpu.tolerations list $service.gpu)) }}
{{- if and $service.gpu $gpu.runtimeClassName }}
runtimeClassName: {{ $gpu.runtimeClassName | quote }}
{{- end }}
{{- if and $service.gpu $gpu.products }}
affinity:
  nodeAffinity:
    requiredDuringSchedulingIgnoredDuringExecution:
      nodeSelectorTerms:
        - matchExpressions:
            - {key: {{ $gpu.label | quote }}, operator: In, values: {{ toJson $gpu.products }}}
{{- end }}
{{- end }}

{{- define "farread.volumes" -}}
- {name: scratch, emptyDir: {sizeLimit: {{ .Values.scratch }}}}
- {name: shared-memory, emptyDir: {medium: Memory, sizeLimit: {{ .Values.sharedMemory }}}}
{{- with .Values.models.cacheClaim }}
- {name: cache, persistentVolumeClaim: {claimName: {{ quote . }}}}
{{- end }}
{{- with .Values.models.volumeClaim }}
- {name: models, persistentVolumeClaim: {claimName: {{ quote . }}, readOnly: true}}
{{- end }}
{{- end }}

{{- define "farread.mounts" -}}
- {name: scratch, mountPath: /tmp}
- {name: shared-memory, mountPath: /dev/shm}
{{- if .Values.models.cacheClaim }}
- {name: cache, mountPath: /cache}
{{- end }}
{{- if .Values.models.volumeClaim }}
- {name: models, mountPath: /models, readOnly: true}
{{- end }}
{{- end }}
