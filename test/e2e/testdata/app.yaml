# An application as Argo CD leaves it. The policy selects two objects, and the other three follow as dependencies.
apiVersion: v1
kind: Namespace
metadata:
  name: ${NAMESPACE}
  labels: {argocd.argoproj.io/instance: shop, ci.example.com/build: "42", team: shop}
  annotations: {argocd.argoproj.io/tracking-id: "shop:/Namespace:${NAMESPACE}/${NAMESPACE}"}
---
apiVersion: v1
kind: ConfigMap
metadata:
  namespace: ${NAMESPACE}
  name: settings
  labels: {argocd.argoproj.io/instance: shop, ci.example.com/build: "42", team: shop}
  annotations: {argocd.argoproj.io/tracking-id: "shop:/ConfigMap:${NAMESPACE}/settings"}
data: {colour: blue}
---
apiVersion: v1
kind: Secret
metadata:
  namespace: ${NAMESPACE}
  name: database
  labels: {argocd.argoproj.io/instance: shop, ci.example.com/build: "42", team: shop}
  annotations: {argocd.argoproj.io/tracking-id: "shop:/Secret:${NAMESPACE}/database"}
stringData: {PASSWORD: dummy}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  namespace: ${NAMESPACE}
  name: data
  labels: {argocd.argoproj.io/instance: shop, ci.example.com/build: "42", team: shop}
  annotations: {argocd.argoproj.io/tracking-id: "shop:/PersistentVolumeClaim:${NAMESPACE}/data"}
spec:
  accessModes: [ReadWriteOnce]
  resources: {requests: {storage: 1Mi}}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  namespace: ${NAMESPACE}
  name: web
  labels: {argocd.argoproj.io/instance: shop, ci.example.com/build: "42", team: shop}
  annotations: {argocd.argoproj.io/tracking-id: "shop:apps/Deployment:${NAMESPACE}/web"}
spec:
  replicas: 1
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      terminationGracePeriodSeconds: 0
      containers:
        - name: web
          # No pod has to run.
          image: web:1
          imagePullPolicy: Never
          resources: {requests: {cpu: 10m, memory: 16Mi}}
          envFrom: [{secretRef: {name: database}}]
          volumeMounts: [{name: settings, mountPath: /etc/web}, {name: data, mountPath: /var/lib/web}]
      volumes:
        - {name: settings, configMap: {name: settings}}
        - {name: data, persistentVolumeClaim: {claimName: data}}
---
apiVersion: v1
kind: Service
metadata:
  namespace: ${NAMESPACE}
  name: web
  labels: {argocd.argoproj.io/instance: shop, ci.example.com/build: "42", team: shop}
  annotations: {argocd.argoproj.io/tracking-id: "shop:/Service:${NAMESPACE}/web"}
spec:
  selector: {app: web}
  ports: [{port: 80}]
---
apiVersion: policy.karmada.io/v1alpha1
kind: PropagationPolicy
metadata: {namespace: "${NAMESPACE}", name: web}
spec:
  propagateDeps: true
  resourceSelectors:
    - {apiVersion: apps/v1, kind: Deployment, name: web}
    - {apiVersion: v1, kind: Service, name: web}
  placement:
    clusterAffinity: {clusterNames: ${CLUSTERS}}
