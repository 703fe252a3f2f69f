# For a release that Argo CD manages. argocd/application.yaml is the Application that uses this file.
karmada:
  kubeconfig:
    # Keep this Secret out of the guard's Application: the uninstall hook needs it after the rest has gone.
    secretName: karmada-kubeconfig
test:
  # Argo CD never runs `helm test`. With this, a sync fails if the guard does not work.
  postSync: true
uninstall:
  # The hooks that remove cert-manager's Secrets would also run when the Application is deleted without its resources,
  # and Argo CD 2.10 to 3.3 waits for them for ever. Delete the two Secrets yourself afterwards.
  keepSecrets: true
