apiVersion: v1
kind: ConfigMap
metadata:
  namespace: shop
  name: tracked
  labels: {ci/run: "7", ci/team: web, kustomize.toolkit.fluxcd.io/name: shop}
  annotations: {argocd.argoproj.io/tracking-id: "shop:/ConfigMap:shop/tracked"}
---
apiVersion: v1
kind: Service
metadata: {namespace: shop, name: clean}
---
apiVersion: v1
kind: Secret
metadata: {namespace: kube-system, name: never-propagated, labels: {argocd.argoproj.io/instance: shop}}
---
apiVersion: policy.karmada.io/v1alpha1
kind: OverridePolicy
metadata: {namespace: shop, name: by-instance}
spec:
  resourceSelectors:
    - {apiVersion: v1, kind: ConfigMap, labelSelector: {matchLabels: {argocd.argoproj.io/instance: shop}}}
---
apiVersion: policy.karmada.io/v1alpha1
kind: PropagationPolicy
metadata: {namespace: shop, name: web}
spec:
  resourceSelectors: [{apiVersion: v1, kind: ConfigMap}]
  placement: {clusterAffinity: {clusterNames: [tokyo]}}
