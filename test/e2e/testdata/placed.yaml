# One Deployment with a policy of its own.
apiVersion: apps/v1
kind: Deployment
metadata:
  namespace: ${NAMESPACE}
  name: ${NAME}
  labels: {argocd.argoproj.io/instance: shop, team: shop}
  annotations: {argocd.argoproj.io/tracking-id: "shop:apps/Deployment:${NAMESPACE}/${NAME}"}
spec:
  replicas: 2
  selector: {matchLabels: {app: "${NAME}"}}
  template:
    metadata: {labels: {app: "${NAME}"}}
    spec:
      terminationGracePeriodSeconds: 0
      containers:
        - {name: web, image: "web:1", imagePullPolicy: Never, resources: {requests: {cpu: 10m, memory: 16Mi}}}
---
apiVersion: policy.karmada.io/v1alpha1
kind: PropagationPolicy
metadata: {namespace: "${NAMESPACE}", name: "${NAME}"}
spec:
  resourceSelectors: [{apiVersion: apps/v1, kind: Deployment, name: "${NAME}"}]
  placement: ${PLACEMENT}
