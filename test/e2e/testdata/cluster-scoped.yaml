# A namespace for chosen members only, and a CRD for all of them.
apiVersion: v1
kind: Namespace
metadata:
  name: e2e-team-prod
  labels: {namespace.karmada.io/skip-auto-propagation: "true"}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: ledgers.e2e.example.com}
spec:
  group: e2e.example.com
  scope: Namespaced
  names: {kind: Ledger, plural: ledgers}
  versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]
---
apiVersion: policy.karmada.io/v1alpha1
kind: ClusterPropagationPolicy
metadata: {name: e2e-team}
spec:
  resourceSelectors: [{apiVersion: v1, kind: Namespace, name: e2e-team-prod}]
  placement: {clusterAffinity: {labelSelector: {matchLabels: {e2e-tier: db}}}}
---
apiVersion: policy.karmada.io/v1alpha1
kind: ClusterPropagationPolicy
metadata: {name: e2e-ledgers}
spec:
  resourceSelectors: [{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, name: ledgers.e2e.example.com}]
  placement: {}
