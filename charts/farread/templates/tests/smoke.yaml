apiVersion: v1
kind: Pod
metadata:
  {{- include "farread.metadata" (list . "smoke") | nindent 2 }}
  annotations:
    helm.sh/hook: test
    helm.sh/hook-delete-policy: before-hook-creation
spec:
  {{- include "farread.pod" . | nindent 2 }}
  {{- include "farread.placement" (list . .Values.services.gateway) | nindent 2 }}
  restartPolicy: Never
  volumes: [{name: scratch, emptyDir: {sizeLimit: 1Gi}}]
  containers:
    - name: smoke
      {{- include "farread.image" . | nindent 6 }}
      {{- include "farread.containerSecurity" . | nindent 6 }}
      command: [python, -m, farread_services.cluster.smoke]
      {{- if or .Values.keda.enabled .Values.services.carrier.replicas }}
      args: [--carriers]
      {{- end }}
      env:
        {{- include "farread.fromSecret" (list "FARREAD_TOKEN" (include "farread.tokenSecret" .) "token") | nindent 8 }}
        - {name: FARREAD_SERVER, value: "{{ include "farread.name" . }}-gateway:50051"}
        - {name: FARREAD_ALLOW_CLEARTEXT, value: "1"}
        - {name: OMP_NUM_THREADS, value: "1"}
      volumeMounts: [{name: scratch, mountPath: /tmp}]
      resources:
        requests: {cpu: 250m, memory: 512Mi}
        limits: {cpu: 1, memory: 2Gi}
