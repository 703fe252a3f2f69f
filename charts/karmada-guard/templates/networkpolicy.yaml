{{- if .Values.networkPolicy.enabled -}}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
{{ include "guard.metadata" (list . "") }}
spec:
  {{- /* The hooks' pods too, which need the same way out. */}}
  podSelector:
    matchLabels:
      {{- omit (include "guard.selector" . | fromYaml) "app.kubernetes.io/component" | toYaml | nindent 6 }}
  policyTypes: [Ingress, Egress]
  ingress:
    {{- with .Values.networkPolicy.ingress }}
    {{- toYaml . | nindent 4 }}
    {{- else }}
    - ports:
        - port: {{ int .Values.webhook.port }}
        - port: {{ int .Values.healthProbe.port }}
        {{- if .Values.metrics.enabled }}
        - port: {{ int .Values.metrics.port }}
        {{- end }}
    {{- end }}
  egress:
    {{- include "guard.egress" . | nindent 4 }}
{{- end }}
