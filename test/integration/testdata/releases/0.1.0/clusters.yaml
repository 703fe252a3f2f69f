# Recorded by TestRecordReleases. Do not edit.
apiVersion: v1
items:
- apiVersion: cluster.karmada.io/v1alpha1
  kind: Cluster
  metadata:
    labels:
      site: factory
    name: edge
  spec:
    syncMode: Pull
- apiVersion: cluster.karmada.io/v1alpha1
  kind: Cluster
  metadata:
    labels:
      tier: db
    name: member1
  spec:
    secretRef:
      name: member1
      namespace: fleet-creds
    taints:
    - effect: NoSchedule
      key: dedicated
kind: List
