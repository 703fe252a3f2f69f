# Rendered from the chart by `make generate`. Do not edit.
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: "karmada-guard"
  namespace: "karmada-system"
  labels:
    app.kubernetes.io/instance: karmada-guard
    app.kubernetes.io/name: karmada-guard
    app.kubernetes.io/version: 0.4.0
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      app.kubernetes.io/name: "karmada-guard"
      app.kubernetes.io/instance: "karmada-guard"
      app.kubernetes.io/component: webhook
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: "karmada-guard"
  namespace: "karmada-system"
  labels:
    app.kubernetes.io/instance: karmada-guard
    app.kubernetes.io/name: karmada-guard
    app.kubernetes.io/version: 0.4.0
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: "karmada-guard"
  namespace: "karmada-system"
  labels:
    app.kubernetes.io/instance: karmada-guard
    app.kubernetes.io/name: karmada-guard
    app.kubernetes.io/version: 0.4.0
data:
  config.yaml: |
    apiVersion: karmada-guard.io/v1alpha1
    kind: GuardConfiguration
---
apiVersion: v1
kind: Service
metadata:
  labels:
    app.kubernetes.io/component: metrics
    app.kubernetes.io/instance: karmada-guard
    app.kubernetes.io/name: karmada-guard
    app.kubernetes.io/version: 0.4.0
  name: karmada-guard-metrics
  namespace: karmada-system
spec:
  selector:
    app.kubernetes.io/name: "karmada-guard"
    app.kubernetes.io/instance: "karmada-guard"
    app.kubernetes.io/component: webhook
  ports:
    - {name: metrics, port: 8080, targetPort: metrics}
---
apiVersion: v1
kind: Service
metadata:
  name: "karmada-guard"
  namespace: "karmada-system"
  labels:
    app.kubernetes.io/instance: karmada-guard
    app.kubernetes.io/name: karmada-guard
    app.kubernetes.io/version: 0.4.0
spec:
  type: ClusterIP
  selector:
    app.kubernetes.io/name: "karmada-guard"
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
  name: "karmada-guard"
  namespace: "karmada-system"
  labels:
    app.kubernetes.io/instance: karmada-guard
    app.kubernetes.io/name: karmada-guard
    app.kubernetes.io/version: 0.4.0
spec:
  replicas: 2
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
  selector:
    matchLabels:
      app.kubernetes.io/name: "karmada-guard"
      app.kubernetes.io/instance: "karmada-guard"
      app.kubernetes.io/component: webhook
  template:
    metadata:
      labels:
        app.kubernetes.io/component: webhook
        app.kubernetes.io/instance: karmada-guard
        app.kubernetes.io/name: karmada-guard
        app.kubernetes.io/version: 0.4.0
    spec:
      serviceAccountName: "karmada-guard"
      automountServiceAccountToken: false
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
              app.kubernetes.io/name: "karmada-guard"
              app.kubernetes.io/instance: "karmada-guard"
              app.kubernetes.io/component: webhook
        - topologyKey: topology.kubernetes.io/zone
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: "karmada-guard"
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
            - --kubeconfig=/etc/karmada-guard/karmada/kubeconfig
            - "--url=https://karmada-guard.karmada-system.svc:443"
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
            - {name: karmada, mountPath: /etc/karmada-guard/karmada, readOnly: true}
      volumes:
        - name: config
          configMap:
            name: "karmada-guard"
        - name: tls
          secret:
            secretName: "karmada-guard-tls"
        - name: karmada
          secret:
            secretName: "karmada-kubeconfig"
            items:
              - {key: "kubeconfig", path: kubeconfig}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  name: "karmada-guard-ca"
  namespace: "karmada-system"
  labels:
    app.kubernetes.io/instance: karmada-guard
    app.kubernetes.io/name: karmada-guard
    app.kubernetes.io/version: 0.4.0
spec:
  isCA: true
  commonName: karmada-guard-ca
  secretName: karmada-guard-ca
  duration: 87600h
  renewBefore: 8760h
  privateKey: {algorithm: ECDSA, size: 256, rotationPolicy: Never}
  issuerRef: {name: karmada-guard-selfsigned}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  name: "karmada-guard"
  namespace: "karmada-system"
  labels:
    app.kubernetes.io/instance: karmada-guard
    app.kubernetes.io/name: karmada-guard
    app.kubernetes.io/version: 0.4.0
spec:
  secretName: karmada-guard-tls
  dnsNames: ["karmada-guard.karmada-system.svc"]
  duration: 2160h
  renewBefore: 720h
  privateKey: {algorithm: ECDSA, size: 256, rotationPolicy: Always}
  usages: [digital signature, server auth]
  issuerRef:
    name: karmada-guard-ca
---
apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  name: "karmada-guard-selfsigned"
  namespace: "karmada-system"
  labels:
    app.kubernetes.io/instance: karmada-guard
    app.kubernetes.io/name: karmada-guard
    app.kubernetes.io/version: 0.4.0
spec:
  selfSigned: {}
---
apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  name: "karmada-guard-ca"
  namespace: "karmada-system"
  labels:
    app.kubernetes.io/instance: karmada-guard
    app.kubernetes.io/name: karmada-guard
    app.kubernetes.io/version: 0.4.0
spec:
  ca: {secretName: karmada-guard-ca}
