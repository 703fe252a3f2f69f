# Every setting, at its default. Only the first two lines are required.
apiVersion: karmada-guard.io/v1alpha1
kind: GuardConfiguration
site: ControlPlane
namespaces:
  install: []
  cluster: []
  discover: true
  ignore: []
  propagate: []
  labels: {}
  deletion: Deny
exclusions:
  action: Strip
  presets: [argocd]
  labels: []
  annotations: []
  keep:
    labels: []
    annotations: []
  fixExisting: false
  failurePolicy: Fail
