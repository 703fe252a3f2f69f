# The guard's config file; docs/reference/settings.md lists its settings. A change needs no restart.
config:
  apiVersion: karmada-guard.io/v1alpha1
  kind: GuardConfiguration

# Required unless config.site is Cluster.
karmada:
  kubeconfig:
    # A Secret in the release's namespace, with a kubeconfig for karmada-apiserver. A new one needs no restart.
    secretName: ""
    key: kubeconfig

image:
  # No image is hosted. `make image push` builds one, and pushes it to your registry.
  repository: karmada-guard
  # Defaults to the chart's appVersion.
  tag: ""
  digest: ""
  pullPolicy: IfNotPresent
imagePullSecrets: []

replicaCount: 2

webhook:
  # A private GKE control plane can reach only 443 and 10250.
  port: 10250
  # Where the API server reaches the guard, if not at the Service's name: a
  # hostname or an IP address, with or without https:// and a port.
  url: ""
  # Turn away callers without a certificate from the CA in this Secret. The API
  # server must be set up to send one, or every call to the guard fails.
  clientCA:
    secretName: ""
    key: ca.crt
healthProbe:
  port: 8081
metrics:
  enabled: true
  port: 8080
  # These two need the Prometheus operator.
  serviceMonitor:
    enabled: false
    labels: {}
    interval: 30s
  prometheusRule:
    enabled: false
    labels: {}
    # Each alert links to its own heading on this page.
    runbookURL: https://github.com/karmada-guard/karmada-guard/blob/main/docs/reference/alerts.md
  # A ConfigMap for Grafana's sidecar.
  dashboard:
    enabled: false
    labels:
      grafana_dashboard: "1"
service:
  type: ClusterIP
  port: 443
  nodePort: 0
  loadBalancerIP: ""
  annotations: {}

# By default, cert-manager makes a long-lived CA and a short-lived certificate.
certificates:
  # Your own cert-manager issuer (name, kind, group), in place of that CA.
  issuerRef: {}
  # A Secret with tls.crt, tls.key and ca.crt, in place of cert-manager.
  existingSecret: ""
  duration: 2160h
  renewBefore: 720h
  ca:
    duration: 87600h
    # Must exceed the certificate's duration: a renewed CA does not reissue it.
    renewBefore: 8760h

leaderElection:
  # The namespace of the Lease, on the guarded API server. To change it on an installed release, scale to zero first.
  namespace: kube-system
logging:
  format: text
  level: info
test:
  # How long `helm test` keeps trying, while pods start or a new config reaches them.
  timeoutSeconds: 120
  # Run the same test after each Argo CD sync, so that the sync fails if the guard does not work.
  postSync: false
uninstall:
  # How long to wait for the replicas to stop, and for the API server to answer.
  timeoutSeconds: 60
  # Delete the two override policies too, which puts the excluded keys back on every copy at once.
  purge: false
  # Succeed even if Karmada does not answer. Its webhooks then stay, and block some writes.
  ignoreUnreachable: false
  # Fail if the kubeconfig Secret is missing. Otherwise that counts as a sign that Karmada is gone.
  requireKubeconfig: true
  # Leave cert-manager's Secrets behind. Set this under Argo CD.
  keepSecrets: false

nameOverride: ""
fullnameOverride: ""
commonLabels: {}
podLabels: {}
podAnnotations: {}
serviceAccount:
  create: true
  name: ""
  annotations: {}

# No CPU limit: throttling would delay the API server's writes.
resources:
  requests:
    cpu: 20m
    memory: 64Mi
  limits:
    memory: 768Mi

# No fixed UID or fsGroup, which OpenShift would refuse. The image has a numeric user.
podSecurityContext:
  runAsNonRoot: true
  seccompProfile:
    type: RuntimeDefault
containerSecurityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities:
    drop: [ALL]

nodeSelector:
  kubernetes.io/os: linux
affinity: {}
tolerations: []
# Empty spreads the replicas over nodes and zones where it can.
topologySpreadConstraints: []
# system-node-critical and system-cluster-critical bring the ResourceQuota that GKE requires.
priorityClassName: ""

podDisruptionBudget:
  enabled: true
  # Set one of the two. With neither, maxUnavailable is 1.
  # minAvailable: 1
  # maxUnavailable: 1

networkPolicy:
  enabled: false
  # Empty allows the guard's own ports, from anywhere.
  ingress: []
  # Empty allows DNS and the usual API server ports: 443, 5443, 6443 and, for a control plane, every NodePort.
  egress: []

# For an API server that cannot reach pod addresses. Needs another webhook.port.
hostNetwork: false

extraArgs: []
extraEnv: []
# Further manifests, as objects or as template strings.
extraObjects: []
