{{/* One pod with a volume at /data, which outlives an uninstall.
     Takes (list $ COMPONENT PORT CONTAINER), where CONTAINER is YAML. */}}
{{- define "farread.store" -}}
{{- $root := index . 0 }}
{{- $component := slice . 0 2 }}
{{- $values := get $root.Values (index . 1) -}}
apiVersion: apps/v1
kind: StatefulSet
metadata: {{- include "farread.metadata" $component | nindent 2 }}
spec:
  serviceName: {{ include "farread.name" $root }}-{{ index . 1 }}
  selector:
    matchLabels: {{- include "farread.labels" $component | nindent 6 }}
  template:
    metadata:
      labels: {{- include "farread.labels" $component | nindent 8 }}
    spec:
      {{- include "farread.pod" $root | nindent 6 }}
      volumes: [{name: scratch, emptyDir: {sizeLimit: 100Mi}}]
      containers:
        - name: {{ index . 1 }}
          image: {{ quote $values.image }}
          {{- include "farread.containerSecurity" $root | nindent 10 }}
          ports: [{name: store, containerPort: {{ index . 2 }}}]
          volumeMounts: [{name: data, mountPath: /data}, {name: scratch, mountPath: /tmp}]
          resources: {{ toJson $values.resources }}
          {{- index . 3 | nindent 10 }}
  volumeClaimTemplates:
    - metadata: {name: data}
      spec:
        accessModes: [ReadWriteOnce]
        resources: {requests: {storage: {{ $values.size }}}}
        {{- with $values.storageClassName }}
        storageClassName: {{ quote . }}
        {{- end }}
---
apiVersion: v1
kind: Service
metadata: {{- include "farread.metadata" $component | nindent 2 }}
spec:
  selector: {{- include "farread.labels" $component | nindent 4 }}
  ports: [{name: store, port: {{ index . 2 }}}]
{{- end }}
