apiVersion: karmada-guard.io/v1alpha1
kind: GuardConfiguration
namespaces:
  install: [platform*]
  ignore: [platform-scratch]
  propagate: [platform-docs]
  protect: [sho*]
  labels: {example.com/owner: sre}
exclusions:
  presets: [argocd, flux]
  labels: [ci/*]
  keep: {labels: [ci/team]}
