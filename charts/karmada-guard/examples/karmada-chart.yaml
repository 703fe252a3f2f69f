# For a control plane installed by Karmada's Helm chart, as the release "karmada".
karmada:
  kubeconfig:
    secretName: karmada-kubeconfig
