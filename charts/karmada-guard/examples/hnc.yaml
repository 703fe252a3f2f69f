# For a cluster that runs HNC.
config:
  site: Cluster
  hnc:
    enabled: true
  exclusions:
    presets: [argocd, flux]
  notInherited:
    labels: ["namespace.config/*"]
    annotations: ["namespace.config/*"]
