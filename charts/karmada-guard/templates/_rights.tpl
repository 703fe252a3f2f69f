{{/* Written by `make generate`. Do not edit. */}}

{{- define "guard.rights.serve" -}}
- {apiGroups: ["admissionregistration.k8s.io"], resources: [mutatingwebhookconfigurations], resourceNames: [karmada-guard], verbs: [create, delete, list, patch, update, watch]}
- {apiGroups: ["admissionregistration.k8s.io"], resources: [validatingwebhookconfigurations], resourceNames: [karmada-guard], verbs: [create, delete, get, list, patch, update, watch]}
- {apiGroups: [""], resources: [events], verbs: [create, patch]}
- {apiGroups: [""], resources: [namespaces], verbs: [get, list, patch, watch]}
- {apiGroups: [""], resources: [serviceaccounts], verbs: [list]}
- {apiGroups: ["rbac.authorization.k8s.io"], resources: [clusterrolebindings], verbs: [get]}
- {apiGroups: ["apps"], resources: [deployments], resourceNames: [karmada-apiserver], verbs: [get]}
- {apiGroups: ["apps"], resources: [deployments], resourceNames: [karmada-controller-manager], verbs: [get]}
{{- end -}}

{{- define "guard.rights.serve.accurate" -}}
- {apiGroups: ["accurate.cybozu.com"], resources: [subnamespaces], verbs: [list]}
{{- end -}}

{{- define "guard.rights.serve.accurateNotInherited" -}}
- {apiGroups: ["accurate.cybozu.com"], resources: [subnamespaces], verbs: [get]}
{{- end -}}

{{- define "guard.rights.serve.hnc" -}}
- {apiGroups: ["hnc.x-k8s.io"], resources: [hierarchyconfigurations], verbs: [get]}
{{- end -}}

{{- define "guard.rights.verify" -}}
- {apiGroups: ["admissionregistration.k8s.io"], resources: [mutatingwebhookconfigurations], resourceNames: [karmada-guard], verbs: [get]}
- {apiGroups: ["admissionregistration.k8s.io"], resources: [validatingwebhookconfigurations], resourceNames: [karmada-guard], verbs: [get]}
- {apiGroups: [""], resources: [namespaces], verbs: [create, delete, get, list, patch]}
- {apiGroups: [""], resources: [serviceaccounts], verbs: [list]}
- {apiGroups: ["rbac.authorization.k8s.io"], resources: [clusterrolebindings], verbs: [get]}
- {apiGroups: ["apps"], resources: [deployments], resourceNames: [karmada-apiserver], verbs: [get]}
- {apiGroups: ["apps"], resources: [deployments], resourceNames: [karmada-controller-manager], verbs: [get]}
{{- end -}}

{{- define "guard.rights.verify.accurate" -}}
- {apiGroups: ["accurate.cybozu.com"], resources: [subnamespaces], verbs: [delete]}
{{- end -}}

{{- define "guard.rights.verify.hnc" -}}
- {apiGroups: ["hnc.x-k8s.io"], resources: [subnamespaceanchors], verbs: [delete]}
{{- end -}}

{{- define "guard.rights.lease" -}}
- {apiGroups: ["coordination.k8s.io"], resources: [leases], verbs: [create]}
- {apiGroups: ["coordination.k8s.io"], resources: [leases], resourceNames: [karmada-guard], verbs: [get, update, delete]}
{{- end -}}

{{- define "guard.defaultUsers" -}}
accurate:
  - "system:serviceaccount:accurate:accurate-controller-manager"
config-syncer:
  - "system:serviceaccount:kube-system:kubed"
external-secrets:
  - "system:serviceaccount:external-secrets:external-secrets"
hnc:
  - "system:serviceaccount:hnc-system:default"
kyverno:
  - "system:serviceaccount:kyverno:kyverno-background-controller"
replicator:
  - "system:serviceaccount:*:kubernetes-replicator"
  - "system:serviceaccount:*:replicator-kubernetes-replicator"
{{- end -}}
