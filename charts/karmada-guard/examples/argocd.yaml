# For a release that Argo CD manages. Delete cert-manager's two Secrets yourself after the Application.
karmada:
  kubeconfig:
    secretName: karmada-kubeconfig
uninstall:
  keepSecrets: true
