# For a cluster that runs Accurate.
config:
  site: Cluster
  accurate:
    enabled: true
  exclusions:
    presets: [argocd, flux]
  notInherited:
    labels: ["namespace.config/*"]
    annotations: ["namespace.config/*"]
