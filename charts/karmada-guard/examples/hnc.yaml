# For a cluster that runs HNC.
config:
  site: Cluster
  hnc:
    enabled: true
  exclusions:
    presets: [argocd, flux]
  # List only keys that HNC manages, through --managed-namespace-label and --managed-namespace-annotation.
  notInherited:
    labels: ["namespace.config/*"]
    annotations: ["namespace.config/*"]
