# A StatefulSet that owns its claims, so that the member deletes them with it.
apiVersion: apps/v1
kind: StatefulSet
metadata: {namespace: "${NAMESPACE}", name: db}
spec:
  replicas: 1
  serviceName: db
  persistentVolumeClaimRetentionPolicy: {whenScaled: Retain, whenDeleted: Delete}
  selector: {matchLabels: {app: db}}
  template:
    metadata: {labels: {app: db}}
    spec:
      terminationGracePeriodSeconds: 0
      containers:
        - {name: db, image: "db:1", imagePullPolicy: Never, resources: {requests: {cpu: 10m, memory: 16Mi}}}
  volumeClaimTemplates:
    - metadata: {name: data}
      spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Mi}}}
---
apiVersion: policy.karmada.io/v1alpha1
kind: PropagationPolicy
metadata: {namespace: "${NAMESPACE}", name: db}
spec:
  resourceSelectors: [{apiVersion: apps/v1, kind: StatefulSet, name: db}]
  placement: {clusterAffinity: {clusterNames: ${CLUSTERS}}}
