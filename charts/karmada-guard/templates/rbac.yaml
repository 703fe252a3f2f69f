{{- $account := include "guard.serviceAccountName" . -}}
{{- if .Values.serviceAccount.create -}}
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ quote $account }}
  namespace: {{ quote .Release.Namespace }}
  labels:
    {{- include "guard.labels" . | nindent 4 }}
  {{- with .Values.serviceAccount.annotations }}
  annotations:
    {{- toYaml . | nindent 4 }}
  {{- end }}
{{- end }}
{{- if not (include "guard.controlPlane" .) }}
{{ include "guard.grant" (dict "root" . "kind" "ClusterRole" "suffix" "" "account" $account "rules" (include "guard.clusterRules" .)) }}
{{ include "guard.grant" (dict "root" . "kind" "Role" "suffix" "" "account" $account "rules" (include "guard.rights.lease" .)) }}
{{- end }}
