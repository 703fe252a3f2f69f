apiVersion: karmada-guard.io/v1alpha1
kind: GuardConfiguration
namespaces:
  install: [platform*]
  cluster: [fleet-creds]
  ignore: [platform-scratch]
  propagate: [platform-docs]
  labels: {example.com/owner: sre}
  protect: [sho*]
exclusions:
  presets: [argocd, flux]
  labels: [ci/*]
  annotations: [example.com/build]
  keep: {labels: [ci/team]}
  fixExisting: true
  conflicts: Deny
protection:
  members: Deny
  clusterAPI: Warn
  bindings: Warn
  objects: [{resources: [configmaps], namespaces: [shop], names: [ledger-*]}]
