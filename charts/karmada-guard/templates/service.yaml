apiVersion: v1
kind: Service
{{ include "guard.metadata" (list . "" .Values.service.annotations) }}
spec:
  type: {{ .Values.service.type }}
  {{- with .Values.service.loadBalancerIP }}
  loadBalancerIP: {{ quote . }}
  {{- end }}
  selector:
    {{- include "guard.selector" . | nindent 4 }}
  ports:
    - name: webhook
      port: {{ int .Values.service.port }}
      targetPort: webhook
      {{- with .Values.service.nodePort }}
      nodePort: {{ int . }}
      {{- end }}
