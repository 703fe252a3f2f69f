# For a member cluster. Its cluster namespace is recognised by Karmada's own label.
config:
  site: Cluster
networkPolicy:
  enabled: true
