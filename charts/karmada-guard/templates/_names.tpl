{{- define "guard.name" -}}
{{- .Values.nameOverride | default .Chart.Name | trunc 63 | trimSuffix "-" -}}
{{- end -}}

{{/* Short enough for the longest suffix, "-unregister". */}}
{{- define "guard.fullname" -}}
{{- $name := include "guard.name" . -}}
{{- $default := ternary .Release.Name (printf "%s-%s" .Release.Name $name) (contains $name .Release.Name) -}}
{{- .Values.fullnameOverride | default $default | trunc 52 | trimSuffix "-" -}}
{{- end -}}

{{- define "guard.serviceAccountName" -}}
{{- .Values.serviceAccount.name | default (ternary (include "guard.fullname" .) "default" .Values.serviceAccount.create) -}}
{{- end -}}

{{- define "guard.tlsSecretName" -}}
{{- .Values.certificates.existingSecret | default (printf "%s-tls" (include "guard.fullname" .)) -}}
{{- end -}}

{{- define "guard.labels" -}}
{{- $own := dict "app.kubernetes.io/name" (include "guard.name" .) "app.kubernetes.io/instance" .Release.Name "app.kubernetes.io/version" .Chart.AppVersion -}}
{{- merge $own .Values.commonLabels | toYaml -}}
{{- end -}}

{{/* The component keeps hook pods out of the Service and the disruption budget. */}}
{{- define "guard.selector" -}}
app.kubernetes.io/name: {{ include "guard.name" . | quote }}
app.kubernetes.io/instance: {{ .Release.Name | quote }}
app.kubernetes.io/component: webhook
{{- end -}}

{{/* Takes the root context, a name suffix, and optionally annotations. */}}
{{- define "guard.metadata" -}}
{{- $ := first . -}}
metadata:
  name: {{ print (include "guard.fullname" $) (index . 1) | quote }}
  namespace: {{ $.Release.Namespace | quote }}
  labels:
    {{- include "guard.labels" $ | nindent 4 }}
  {{- with and (gt (len .) 2) (index . 2) }}
  annotations:
    {{- toYaml . | nindent 4 }}
  {{- end }}
{{- end -}}

{{/* Non-empty if the release guards a Karmada control plane, not the cluster that it runs in. */}}
{{- define "guard.controlPlane" -}}
{{- if ne (.Values.config.site | default "ControlPlane") "Cluster" }}true{{ end -}}
{{- end -}}

{{- define "guard.serviceHost" -}}
{{ include "guard.fullname" . }}.{{ .Release.Namespace }}.svc
{{- end -}}

{{/* Empty if the guard registers by Service. A control plane cannot see the host's Services. */}}
{{- define "guard.url" -}}
{{- $url := .Values.webhook.url | trimSuffix "/" -}}
{{- if regexMatch "^[0-9a-fA-F.]*(:[0-9a-fA-F.]*){2,}$" $url -}}
https://[{{ $url }}]
{{- else if $url -}}
https://{{ trimPrefix "https://" $url }}
{{- else if include "guard.controlPlane" . -}}
https://{{ include "guard.serviceHost" . }}:{{ int .Values.service.port }}
{{- end -}}
{{- end -}}
