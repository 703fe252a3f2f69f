apiVersion: v1
kind: ConfigMap
{{ include "guard.metadata" (list . "") }}
data:
  config.yaml: |
    {{- toYaml .Values.config | nindent 4 }}
