# For a cluster that runs kubernetes-replicator, and a controller of its own that copies Secrets.
config:
  site: Cluster
  exclusions:
    presets: [argocd, flux]
  copiers:
    - preset: replicator
    - name: cert-syncer
      users: ["system:serviceaccount:*:cert-syncer"]
      resources: [secrets]
      marker: {annotation: example.com/copied-from}
