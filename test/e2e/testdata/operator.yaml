# Stands in for the CRD of karmada-operator, and for the object that describes a control plane.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: karmadas.operator.karmada.io}
spec:
  group: operator.karmada.io
  scope: Namespaced
  names: {kind: Karmada, plural: karmadas}
  versions: [{name: v1alpha1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]
---
apiVersion: v1
kind: Namespace
metadata: {name: platform}
---
apiVersion: operator.karmada.io/v1alpha1
kind: Karmada
metadata: {namespace: platform, name: main}
