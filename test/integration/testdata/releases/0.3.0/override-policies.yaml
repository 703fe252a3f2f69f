# Recorded by TestRecordReleases. Do not edit.
apiVersion: v1
items:
- apiVersion: policy.karmada.io/v1alpha1
  kind: ClusterOverridePolicy
  metadata:
    annotations:
      karmada-guard.io/note: 'Only a running guard checks other override policies
        for conflicts with this one. While none runs, an OverridePolicy that selects
        by one of its labels stops matching, and an overrider that has a path to one
        of its keys fails. Deleting it puts its keys back on every copy at once, and
        blocks those copies if the webhooks of a stopped guard are still there. To
        remove the webhooks first and then both policies, stop the guard and run:
        karmada-guard unregister --purge'
    labels:
      app.kubernetes.io/name: karmada-guard
    name: karmada-guard
  spec:
    overrideRules:
    - overriders:
        annotationsOverrider:
        - operator: remove
          value:
            argocd.argoproj.io/installation-id: ""
            argocd.argoproj.io/tracking-id: ""
            example.com/build: ""
        labelsOverrider:
        - operator: remove
          value:
            argocd.argoproj.io/instance: ""
            helm.toolkit.fluxcd.io/name: ""
            helm.toolkit.fluxcd.io/namespace: ""
            kustomize.toolkit.fluxcd.io/checksum: ""
            kustomize.toolkit.fluxcd.io/name: ""
            kustomize.toolkit.fluxcd.io/namespace: ""
- apiVersion: policy.karmada.io/v1alpha1
  kind: ClusterOverridePolicy
  metadata:
    annotations:
      karmada-guard.io/follows-spec: 1a6e26ec05bf3349
      karmada-guard.io/follows-version: f45026ae-d9e4-4dda-8950-95871d6ab08c/1
      karmada-guard.io/note: This policy overrides nothing. It changes whenever ClusterOverridePolicy
        karmada-guard does, which makes Karmada apply that one to the existing namespaces
        too.
    labels:
      app.kubernetes.io/name: karmada-guard
    name: karmada-guard-namespaces
  spec:
    resourceSelectors:
    - apiVersion: v1
      kind: Namespace
kind: List
