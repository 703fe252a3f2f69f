# For a release that Argo CD manages. Delete cert-manager's two Secrets yourself after the Application.
karmada:
  kubeconfig:
    secretName: karmada-kubeconfig
uninstall:
  keepSecrets: true
config:
  protection:
    # Keep a workload where it is when its placement fits no member.
    placement: Deny
