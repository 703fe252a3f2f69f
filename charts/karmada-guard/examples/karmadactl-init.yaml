# For a control plane installed by `karmadactl init`, or by Karmada's hack scripts.
karmada:
  kubeconfig:
    secretName: karmada-webhook-config
    key: karmada.config
