{{- $live := lookup "v1" "Secret" .Release.Namespace (print (include "farread.name" .) "-credentials") }}
apiVersion: v1
kind: Secret
metadata:
  {{- include "farread.metadata" (list . "credentials") | nindent 2 }}
  annotations:
    helm.sh/resource-policy: keep # with the volumes that it opens
data:
  {{- range list "token" "redis-password" "access-key" "secret-key" }}
  {{ . }}: {{ dig "data" . (randAlphaNum (eq . "access-key" | ternary 20 40) | b64enc) $live }}
  {{- end }}
