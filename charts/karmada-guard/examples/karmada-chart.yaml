# For a control plane installed by Karmada's Helm chart, as the release "karmada".
karmada:
  kubeconfig:
    secretName: karmada-kubeconfig
config:
  protection:
    # Keep a workload where it is when its placement fits no member.
    placement: Deny
