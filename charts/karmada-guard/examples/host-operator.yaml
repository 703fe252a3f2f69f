# For the cluster on which karmada-operator runs a control plane, here in the namespace "platform".
config:
  site: Cluster
  namespaces:
    install: [platform]
  protection:
    # The operator removes the whole control plane when its Karmada object goes, and so it does when the CRD goes.
    objects:
      - resources: [karmadas.operator.karmada.io]
      - resources: [customresourcedefinitions.apiextensions.k8s.io]
        names: [karmadas.operator.karmada.io]
