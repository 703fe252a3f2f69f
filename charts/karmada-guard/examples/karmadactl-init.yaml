# For a control plane installed by `karmadactl init`, or by Karmada's hack scripts.
karmada:
  kubeconfig:
    secretName: karmada-webhook-config
    key: karmada.config
config:
  protection:
    # Keep a workload where it is when its placement fits no member.
    placement: Deny
