# Rendered from the chart by `make generate`. Do not edit.
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: "karmada-guard-cluster"
  namespace: "karmada-system"
  labels:
    app.kubernetes.io/instance: karmada-guard
    app.kubernetes.io/name: karmada-guard-cluster
    app.kubernetes.io/version: 0.4.0
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      app.kubernetes.io/name: "karmada-guard-cluster"
      app.kubernetes.io/instance: "karmada-guard"
      app.kubernetes.io/component: webhook
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: "karmada-guard-cluster"
  namespace: "karmada-system"
  labels:
    app.kubernetes.io/instance: karmada-guard
    app.kubernetes.io/name: karmada-guard-cluster
    app.kubernetes.io/version: 0.4.0
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: "karmada-guard-cluster"
  namespace: "karmada-system"
  labels:
    app.kubernetes.io/instance: karmada-guard
    app.kubernetes.io/name: karmada-guard-cluster
    app.kubernetes.io/version: 0.4.0
data:
  config.yaml: |
    apiVersion: karmada-guard.io/v1alpha1
    kind: GuardConfiguration
    site: Cluster
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  labels:
    app.kubernetes.io/instance: karmada-guard
    app.kubernetes.io/name: karmada-guard-cluster
    app.kubernetes.io/version: 0.4.0
  name: karmada-system:karmada-guard-cluster
rules:
  - {apiGroups: ["admissionregistration.k8s.io"], resources: [mutatingwebhookconfigurations], resourceNames: [karmada-guard], verbs: [create, delete, list, patch, update, watch]}
  - {apiGroups: ["admissionregistration.k8s.io"], resources: [validatingwebhookconfigurations], resourceNames: [karmada-guard], verbs: [create, delete, get, list, patch, update, watch]}
  - {apiGroups: [""], resources: [events], verbs: [create, patch]}
  - {apiGroups: [""], resources: [namespaces], verbs: [get, list, patch, watch]}
  - {apiGroups: [""], resources: [serviceaccounts], verbs: [list]}
  - {apiGroups: ["rbac.authorization.k8s.io"], resources: [clusterrolebindings], verbs: [get]}
  - {apiGroups: ["apps"], resources: [deployments], resourceNames: [karmada-apiserver], verbs: [get]}
  - {apiGroups: ["apps"], resources: [deployments], resourceNames: [karmada-controller-manager], verbs: [get]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  labels:
    app.kubernetes.io/instance: karmada-guard
    app.kubernetes.io/name: karmada-guard-cluster
    app.kubernetes.io/version: 0.4.0
  name: karmada-system:karmada-guard-cluster
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: "karmada-system:karmada-guard-cluster"}
subjects:
  - {kind: ServiceAccount, namespace: "karmada-system", name: "karmada-guard-cluster"}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  labels:
    app.kubernetes.io/instance: karmada-guard
    app.kubernetes.io/name: karmada-guard-cluster
    app.kubernetes.io/version: 0.4.0
  name: karmada-system:karmada-guard-cluster
  namespace: kube-system
rules:
  - {apiGroups: ["coordination.k8s.io"], resources: [leases], verbs: [create]}
  - {apiGroups: ["coordination.k8s.io"], resources: [leases], resourceNames: [karmada-guard], verbs: [get, update, delete]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  labels:
    app.kubernetes.io/instance: karmada-guard
    app.kubernetes.io/name: karmada-guard-cluster
    app.kubernetes.io/version: 0.4.0
  name: karmada-system:karmada-guard-cluster
  namespace: kube-system
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: "karmada-system:karmada-guard-cluster"}
subjects:
  - {kind: ServiceAccount, namespace: "karmada-system", name: "karmada-guard-cluster"}
---
apiVersion: v1
kind: Service
metadata:
  labels:
    app.kubernetes.io/component: metrics
    app.kubernetes.io/instance: karmada-guard
    app.kubernetes.io/name: karmada-guard-cluster
    app.kubernetes.io/version: 0.4.0
  name: karmada-guard-cluster-metrics
  namespace: karmada-system
spec:
  selector:
    app.kubernetes.io/name: "karmada-guard-cluster"
    app.kubernetes.io/instance: "karmada-guard"
    app.kubernetes.io/component: webhook
  ports:
    - {name: metrics, port: 8080, targetPort: metrics}
---
apiVersion: v1
kind: Service
metadata:
  name: "karmada-guard-cluster"
  namespace: "karmada-system"
  labels:
    app.kubernetes.io/instance: karmada-guard
    app.kubernetes.io/name: karmada-guard-cluster
    app.kubernetes.io/version: 0.4.0
spec:
  type: ClusterIP
  selector:
    app.kubernetes.io/name: "karmada-guard-cluster"
    app.kubernetes.io/instance: "karmada-guard"
    app.kubernetes.io/component: webhook
  ports:
    - name: webhook
      port: 443
      targetPort: webhook
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: "karmada-guard-cluster"
  namespace: "karmada-system"
  labels:
    app.kubernetes.io/instance: karmada-guard
    app.kubernetes.io/name: karmada-guard-cluster
    app.kubernetes.io/version: 0.4.0
spec:
  replicas: 2
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
  selector:
    matchLabels:
      app.kubernetes.io/name: "karmada-guard-cluster"
      app.kubernetes.io/instance: "karmada-guard"
      app.kubernetes.io/component: webhook
  template:
    metadata:
      labels:
        app.kubernetes.io/component: webhook
        app.kubernetes.io/instance: karmada-guard
        app.kubernetes.io/name: karmada-guard-cluster
        app.kubernetes.io/version: 0.4.0
    spec:
      serviceAccountName: "karmada-guard-cluster"
      automountServiceAccountToken: true
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        seccompProfile:
          type: RuntimeDefault
      nodeSelector:
        kubernetes.io/os: linux
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: "karmada-guard-cluster"
              app.kubernetes.io/instance: "karmada-guard"
              app.kubernetes.io/component: webhook
        - topologyKey: topology.kubernetes.io/zone
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: "karmada-guard-cluster"
              app.kubernetes.io/instance: "karmada-guard"
              app.kubernetes.io/component: webhook
      containers:
        - name: guard
          image: "karmada-guard:0.4.0"
          imagePullPolicy: IfNotPresent
          terminationMessagePolicy: FallbackToLogsOnError
          env:
            - name: GOMEMLIMIT
              valueFrom:
                resourceFieldRef:
                  divisor: "1"
                  resource: limits.memory
          resources:
            limits:
              memory: 768Mi
            requests:
              cpu: 20m
              memory: 64Mi
          securityContext:
            allowPrivilegeEscalation: false
            capabilities:
              drop:
              - ALL
            readOnlyRootFilesystem: true
          args:
            - serve
            - --config=/etc/karmada-guard/config/config.yaml
            - --cert-dir=/etc/karmada-guard/tls
            - --service=karmada-system/karmada-guard-cluster:443
            - --webhook-bind-address=:10250
            - --health-probe-bind-address=:8081
            - --metrics-bind-address=:8080
            - "--leader-election-namespace=kube-system"
            - --log-format=text
            - --log-level=info
          ports:
            - {name: webhook, containerPort: 10250}
            - {name: health, containerPort: 8081}
            - {name: metrics, containerPort: 8080}
          readinessProbe:
            httpGet: {path: /readyz, port: health}
            periodSeconds: 5
          livenessProbe:
            httpGet: {path: /healthz, port: health}
            timeoutSeconds: 5
          volumeMounts:
            - {name: config, mountPath: /etc/karmada-guard/config, readOnly: true}
            - {name: tls, mountPath: /etc/karmada-guard/tls, readOnly: true}
      volumes:
        - name: config
          configMap:
            name: "karmada-guard-cluster"
        - name: tls
          secret:
            secretName: "karmada-guard-cluster-tls"
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  name: "karmada-guard-cluster-ca"
  namespace: "karmada-system"
  labels:
    app.kubernetes.io/instance: karmada-guard
    app.kubernetes.io/name: karmada-guard-cluster
    app.kubernetes.io/version: 0.4.0
spec:
  isCA: true
  commonName: karmada-guard-cluster-ca
  secretName: karmada-guard-cluster-ca
  duration: 87600h
  renewBefore: 8760h
  privateKey: {algorithm: ECDSA, size: 256, rotationPolicy: Never}
  issuerRef: {name: karmada-guard-cluster-selfsigned}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  name: "karmada-guard-cluster"
  namespace: "karmada-system"
  labels:
    app.kubernetes.io/instance: karmada-guard
    app.kubernetes.io/name: karmada-guard-cluster
    app.kubernetes.io/version: 0.4.0
spec:
  secretName: karmada-guard-cluster-tls
  dnsNames: ["karmada-guard-cluster.karmada-system.svc"]
  duration: 2160h
  renewBefore: 720h
  privateKey: {algorithm: ECDSA, size: 256, rotationPolicy: Always}
  usages: [digital signature, server auth]
  issuerRef:
    name: karmada-guard-cluster-ca
---
apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  name: "karmada-guard-cluster-selfsigned"
  namespace: "karmada-system"
  labels:
    app.kubernetes.io/instance: karmada-guard
    app.kubernetes.io/name: karmada-guard-cluster
    app.kubernetes.io/version: 0.4.0
spec:
  selfSigned: {}
---
apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  name: "karmada-guard-cluster-ca"
  namespace: "karmada-system"
  labels:
    app.kubernetes.io/instance: karmada-guard
    app.kubernetes.io/name: karmada-guard-cluster
    app.kubernetes.io/version: 0.4.0
spec:
  ca: {secretName: karmada-guard-cluster-ca}
