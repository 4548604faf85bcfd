{{- if .Values.ingress.enabled }}
{{- $host := required "set ingress.host" .Values.ingress.host | quote }}
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  {{- include "farread.metadata" (list . "gateway") | nindent 2 }}
  annotations: {{ toJson .Values.ingress.annotations }}
spec:
  {{- with .Values.ingress.className }}
  ingressClassName: {{ quote . }}
  {{- end }}
  tls:
    - hosts: [{{ $host }}]
      secretName: {{ required "set ingress.tlsSecret, since the token must not travel in clear" .Values.ingress.tlsSecret | quote }}
  rules:
    - host: {{ $host }}
      http:
        paths:
          - path: /
            pathType: Prefix
            backend: {service: {name: {{ include "farread.name" . }}-gateway, port: {name: grpc}}}
{{- end }}
