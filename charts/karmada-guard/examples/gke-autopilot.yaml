# For guarding a GKE Autopilot cluster, which refuses writes to kube-system. Not run on Autopilot itself.
config:
  site: Cluster
leaderElection:
  # The release's own namespace.
  namespace: karmada-system
