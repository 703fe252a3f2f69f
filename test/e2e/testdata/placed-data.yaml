# A namespace and a CRD that one policy places.
apiVersion: v1
kind: Namespace
metadata:
  name: ${NAME}
  labels: {namespace.karmada.io/skip-auto-propagation: "true"}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: "books.${NAME}.example.com"}
spec:
  group: ${NAME}.example.com
  scope: Cluster
  names: {kind: Book, plural: books}
  versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]
---
apiVersion: policy.karmada.io/v1alpha1
kind: ClusterPropagationPolicy
metadata: {name: "${NAME}"}
spec:
  resourceSelectors:
    - {apiVersion: v1, kind: Namespace, name: "${NAME}"}
    - {apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, name: "books.${NAME}.example.com"}
  placement: {clusterAffinity: {clusterNames: ${CLUSTERS}}}
