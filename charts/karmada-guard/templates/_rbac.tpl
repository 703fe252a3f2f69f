{{/* A role and its binding. Takes root, kind, suffix, account, rules and annotations. */}}
{{- define "guard.grant" -}}
{{- $root := .root -}}
{{- /* These live outside the release's namespace, so their name includes it. */ -}}
{{- $name := printf "%s:%s%s" $root.Release.Namespace (include "guard.fullname" $root) .suffix -}}
{{- $metadata := dict "name" $name "labels" (include "guard.labels" $root | fromYaml) -}}
{{- if eq .kind "Role" }}{{ $_ := set $metadata "namespace" $root.Values.leaderElection.namespace }}{{ end -}}
{{- with .annotations }}{{ $_ := set $metadata "annotations" . }}{{ end -}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ .kind }}
metadata:
  {{- toYaml $metadata | nindent 2 }}
rules:
  {{- .rules | nindent 2 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ .kind }}Binding
metadata:
  {{- toYaml $metadata | nindent 2 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: {{ .kind }}, name: {{ $name | quote }}}
subjects:
  - {kind: ServiceAccount, namespace: {{ $root.Release.Namespace | quote }}, name: {{ .account | quote }}}
{{- end -}}

{{/* These choose among the generated lists in _rights.tpl. */}}
{{- define "guard.clusterRules" -}}
{{- $config := .Values.config -}}
{{ include "guard.rights.serve" . }}
{{- if ($config.accurate).enabled }}
{{ include "guard.rights.serve.accurate" . }}
{{- if or ($config.notInherited).labels ($config.notInherited).annotations }}
{{ include "guard.rights.serve.accurateNotInherited" . }}
{{- end }}
{{- end }}
{{- if ($config.hnc).enabled }}
{{ include "guard.rights.serve.hnc" . }}
{{- end }}
{{- range ($config.protection).objects }}
{{- range .resources }}
- { {{- include "guard.resource" (ternary "*.*" . (eq . "*")) }}, verbs: [list]}
{{- end }}
{{- end }}
{{- end -}}

{{/* Takes a name such as statefulsets.apps. */}}
{{- define "guard.resource" -}}
{{- $parts := splitn "." 2 . -}}
apiGroups: [{{ $parts._1 | default "" | quote }}], resources: [{{ quote $parts._0 }}]
{{- end -}}

{{/* For a name with a star, RBAC could only grant every name. */}}
{{- define "guard.impersonate" -}}
{{- $account := hasPrefix "system:serviceaccount:" . -}}
{{- $name := ternary (splitList ":" . | last) . $account -}}
{{- if and $name (not (contains "*" $name)) -}}
- {apiGroups: [""], resources: [{{ ternary "serviceaccounts" "users" $account }}], resourceNames: [{{ quote $name }}], verbs: [impersonate]}
{{- end -}}
{{- end -}}

{{- define "guard.verifyRules" -}}
{{- $config := .Values.config -}}
{{- $defaultUsers := include "guard.defaultUsers" . | fromYaml -}}
{{ include "guard.rights.verify" . }}
{{- range $name := list "accurate" "hnc" }}
{{- $settings := get $config $name | default dict }}
{{- if $settings.enabled }}
{{ include (print "guard.rights.verify." $name) $ }}
{{ include "guard.impersonate" ($settings.user | default (get $defaultUsers $name | first)) }}
{{- end }}
{{- end }}
{{- range ($config.protection).objects }}
{{- range .resources }}
- { {{- include "guard.resource" (ternary "services" . (eq . "*")) }}, verbs: [list, delete]}
{{- end }}
{{- end }}
{{- range $config.copiers }}
{{- range .users | default (get $defaultUsers (.preset | default "")) | default list }}
{{ include "guard.impersonate" . }}
{{- end }}
{{- end }}
{{- end -}}

{{- define "guard.unregisterRules" -}}
- apiGroups: [admissionregistration.k8s.io]
  resources: [mutatingwebhookconfigurations, validatingwebhookconfigurations]
  resourceNames: [karmada-guard]
  verbs: [delete]
{{- end -}}

{{- define "guard.unregisterLeaseRules" -}}
- {apiGroups: [coordination.k8s.io], resources: [leases], resourceNames: [karmada-guard], verbs: [get, delete]}
{{- end -}}
