# Recorded by TestRecordReleases. Do not edit.
apiVersion: v1
items:
- apiVersion: policy.karmada.io/v1alpha1
  kind: ClusterOverridePolicy
  metadata:
    annotations:
      karmada-guard.io/note: 'While no guard keeps this policy, it does not give way
        to other override policies: an OverridePolicy that selects by one of its labels
        silently stops matching, and an overrider that removes or replaces one of
        its keys by path fails, which stops that template''s propagation. Deleting
        it with no guard running puts its keys back on every copy at once. To delete
        it, run: kubectl delete clusteroverridepolicy karmada-guard'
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
kind: List
