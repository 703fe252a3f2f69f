{{- $m := .Values.metrics -}}
{{- if $m.enabled -}}
{{- /* A Service of its own, so that a load balancer for the webhook does not expose it. */ -}}
{{- $name := print (include "guard.fullname" .) "-metrics" -}}
{{- $labels := include "guard.labels" . | fromYaml -}}
apiVersion: v1
kind: Service
metadata:
  {{- dict "name" $name "namespace" .Release.Namespace "labels" (merge (dict "app.kubernetes.io/component" "metrics") $labels) | toYaml | nindent 2 }}
spec:
  selector:
    {{- include "guard.selector" . | nindent 4 }}
  ports:
    - {name: metrics, port: {{ int $m.port }}, targetPort: metrics}
{{- if $m.serviceMonitor.enabled }}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  {{- dict "name" $name "namespace" .Release.Namespace "labels" (merge (dict) $m.serviceMonitor.labels $labels) | toYaml | nindent 2 }}
spec:
  selector:
    matchLabels:
      {{- merge (dict "app.kubernetes.io/component" "metrics") (include "guard.selector" . | fromYaml) | toYaml | nindent 6 }}
  endpoints:
    - {port: metrics, interval: {{ quote $m.serviceMonitor.interval }}}
{{- end }}
{{- if $m.prometheusRule.enabled }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  {{- dict "name" $name "namespace" .Release.Namespace "labels" (merge (dict) $m.prometheusRule.labels $labels) | toYaml | nindent 2 }}
spec:
  {{- /* A quarter of renewBefore is left only if the renewal is long overdue. */}}
  {{- $spec := .Files.Get "files/alerts.yaml"
    | replace "RELEASE" (printf "job=%q, namespace=%q" $name .Release.Namespace)
    | replace "NOTICE" (mul (atoi (trimSuffix "h" .Values.certificates.renewBefore)) 900 | toString)
    | fromYaml }}
  {{- range (first $spec.groups).rules }}
  {{- $_ := set .annotations "runbook_url" (printf "%s#%s" $m.prometheusRule.runbookURL (lower .alert)) }}
  {{- end }}
  {{- toYaml $spec | nindent 2 }}
{{- end }}
{{- if $m.dashboard.enabled }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  {{- dict "name" $name "namespace" .Release.Namespace "labels" (merge (dict) $m.dashboard.labels $labels) | toYaml | nindent 2 }}
data:
  karmada-guard.json: |
    {{- .Files.Get "files/dashboard.json" | trim | nindent 4 }}
{{- end }}
{{- end }}
