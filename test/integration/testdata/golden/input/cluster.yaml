apiVersion: karmada-guard.io/v1alpha1
kind: GuardConfiguration
site: Cluster
accurate: {enabled: true}
hnc: {enabled: true}
notInherited: {labels: [team.config/*], annotations: [team.config/*]}
copiers: [{preset: replicator}]
