# For a control plane that the operator runs, from a Karmada resource named "karmada".
karmada:
  kubeconfig:
    secretName: karmada-admin-config
    key: karmada.config
config:
  protection:
    # Keep a workload where it is when its placement fits no member.
    placement: Deny
