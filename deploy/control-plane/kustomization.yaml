apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [karmada-guard.yaml]
images:
  # No image is hosted: set newName to where you pushed the result of `make image`.
  - {name: karmada-guard, newName: karmada-guard}
