# For the cluster that runs Karmada's pods, here in the namespace "platform".
config:
  site: Cluster
  namespaces:
    # A host has nothing from which to discover this.
    install: [platform]
