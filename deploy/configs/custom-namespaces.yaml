# Karmada installed in "platform", with members joined through "fleet-..." namespaces.
apiVersion: karmada-guard.io/v1alpha1
kind: GuardConfiguration
namespaces:
  install: [platform]
  cluster: ["fleet-*"]
  labels:
    example.com/owner: platform-team
exclusions:
  presets: [argocd, flux, kubectl]
  annotations: ["ci.example.com/*"]
  keep:
    annotations: [ci.example.com/commit]
