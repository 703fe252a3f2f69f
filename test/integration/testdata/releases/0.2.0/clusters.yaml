# Recorded by TestRecordReleases. Do not edit.
apiVersion: v1
items:
- apiVersion: cluster.karmada.io/v1alpha1
  kind: Cluster
  metadata:
    deletionTimestamp: "2026-12-31T21:49:53Z"
    labels:
      site: factory
    name: edge
  spec:
    syncMode: Pull
- apiVersion: cluster.karmada.io/v1alpha1
  kind: Cluster
  metadata:
    deletionTimestamp: "2026-12-31T21:49:53Z"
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
