# For Karmada 1.12, installed by `karmadactl init`.
# With that release's operator, the Secret is karmada-admin-config, and the key is the same.
karmada:
  kubeconfig:
    secretName: kubeconfig
    key: kubeconfig
