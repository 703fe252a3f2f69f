# For a control plane that the operator runs, from a Karmada resource named "karmada".
karmada:
  kubeconfig:
    secretName: karmada-admin-config
    key: karmada.config
