apiVersion: policy.karmada.io/v1alpha1
kind: OverridePolicy
metadata: {name: web}
spec:
  resourceSelectors: [{apiVersion: apps/v1, kind: Deployment, name: web}]
  overrideRules:
    - overriders:
        annotationsOverrider: [{operator: add, value: {example.com/revision: "{{ .Release.Revision }}"}}]
