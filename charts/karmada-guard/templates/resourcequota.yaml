{{- if has .Values.priorityClassName (list "system-node-critical" "system-cluster-critical") -}}
{{- /* GKE admits these classes outside kube-system only under a quota scoped to them. */ -}}
apiVersion: v1
kind: ResourceQuota
{{ include "guard.metadata" (list . "") }}
spec:
  hard:
    {{- /* It counts every such pod in the namespace, Karmada's too, so it must not bind. */}}
    pods: 1G
  scopeSelector:
    matchExpressions:
      - {scopeName: PriorityClass, operator: In, values: [{{ .Values.priorityClassName }}]}
{{- end }}
