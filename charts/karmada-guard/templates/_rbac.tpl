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

{{/* What it takes to tell an unjoin from an accident. */}}
{{- define "guard.memberRules" -}}
- {apiGroups: [""], resources: [serviceaccounts], verbs: [list]}
- {apiGroups: [rbac.authorization.k8s.io], resources: [clusterrolebindings], verbs: [get]}
- {apiGroups: [apps], resources: [deployments], resourceNames: [karmada-apiserver, karmada-controller-manager], verbs: [get]}
{{- end -}}

{{/* The same as `print rbac` writes; a test holds them together. */}}
{{- define "guard.clusterRules" -}}
- apiGroups: [admissionregistration.k8s.io]
  resources: [mutatingwebhookconfigurations]
  resourceNames: [karmada-guard]
  verbs: [list, watch, create, patch, update, delete]
- apiGroups: [admissionregistration.k8s.io]
  resources: [validatingwebhookconfigurations]
  resourceNames: [karmada-guard]
  verbs: [get, list, watch, create, patch, update, delete]
- {apiGroups: [""], resources: [namespaces], verbs: [get, list, watch, patch]}
{{ include "guard.memberRules" . }}
- {apiGroups: [""], resources: [events], verbs: [create, patch]}
{{- if (.Values.config.accurate).enabled }}
- {apiGroups: [accurate.cybozu.com], resources: [subnamespaces], verbs: [list]}
{{- end }}
{{- $notInherited := .Values.config.notInherited | default dict }}
{{- if and (.Values.config.accurate).enabled (or $notInherited.labels $notInherited.annotations) }}
- {apiGroups: [accurate.cybozu.com], resources: [subnamespaces], verbs: [get]}
{{- end }}
{{- if (.Values.config.hnc).enabled }}
- {apiGroups: [hnc.x-k8s.io], resources: [hierarchyconfigurations], verbs: [get]}
{{- end }}
{{- end -}}

{{/* For a name with a star, RBAC could only grant every name. */}}
{{- define "guard.impersonate" -}}
{{- $account := hasPrefix "system:serviceaccount:" . -}}
{{- $name := ternary (splitList ":" . | last) . $account -}}
{{- if and $name (not (contains "*" $name)) -}}
- {apiGroups: [""], resources: [{{ ternary "serviceaccounts" "users" $account }}], resourceNames: [{{ quote $name }}], verbs: [impersonate]}
{{- end -}}
{{- end -}}

{{- define "guard.presetAccounts" -}}
replicator: [kubernetes-replicator, replicator-kubernetes-replicator]
external-secrets: [external-secrets]
kyverno: [kyverno-background-controller]
config-syncer: [kubed]
{{- end -}}

{{- define "guard.verifyRules" -}}
- {apiGroups: [admissionregistration.k8s.io], resources: [mutatingwebhookconfigurations], resourceNames: [karmada-guard], verbs: [get]}
- {apiGroups: [admissionregistration.k8s.io], resources: [validatingwebhookconfigurations], resourceNames: [karmada-guard], verbs: [get]}
- {apiGroups: [""], resources: [namespaces], verbs: [get, list, create, patch, delete]}
{{ include "guard.memberRules" . }}
{{- if (.Values.config.accurate).enabled }}
- {apiGroups: [accurate.cybozu.com], resources: [subnamespaces], verbs: [delete]}
{{ include "guard.impersonate" (.Values.config.accurate.user | default "system:serviceaccount:accurate:accurate-controller-manager") }}
{{- end }}
{{- if (.Values.config.hnc).enabled }}
- {apiGroups: [hnc.x-k8s.io], resources: [subnamespaceanchors], verbs: [delete]}
{{ include "guard.impersonate" (.Values.config.hnc.user | default "system:serviceaccount:hnc-system:default") }}
{{- end }}
{{- range (.Values.config.protection).objects }}
{{- range .resources }}
{{- $parts := splitn "." 2 . }}
- {apiGroups: [{{ $parts._1 | default "" | quote }}], resources: [{{ quote $parts._0 }}], verbs: [list, delete]}
{{- end }}
{{- end }}
{{- range $copier := .Values.config.copiers }}
{{- range $copier.users }}
{{ include "guard.impersonate" . }}
{{- else }}
{{- range get (include "guard.presetAccounts" $ | fromYaml) ($copier.preset | default "") | default list }}
{{ include "guard.impersonate" (print "system:serviceaccount:*:" .) }}
{{- end }}
{{- end }}
{{- end }}
{{- end -}}

{{- define "guard.leaseRules" -}}
- {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [create]}
- {apiGroups: [coordination.k8s.io], resources: [leases], resourceNames: [karmada-guard], verbs: [get, update, delete]}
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
