# Installs the guard in the cluster that runs Karmada's pods. Set the two addresses, and the revision.
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: karmada-guard
  namespace: argocd
  finalizers: [resources-finalizer.argocd.argoproj.io]
spec:
  project: default
  source:
    repoURL: https://git.example.com/platform/karmada-guard.git
    targetRevision: main
    path: charts/karmada-guard
    helm:
      valueFiles: [examples/argocd.yaml]
      valuesObject:
        image:
          repository: registry.example.com/karmada-guard
  destination:
    name: in-cluster
    # The namespace that holds Karmada's kubeconfig Secret.
    namespace: karmada-system
  syncPolicy:
    automated: {prune: true, selfHeal: true}
