# Every setting, at its default. Only the first two lines are required.
apiVersion: karmada-guard.io/v1alpha1
kind: GuardConfiguration
site: ControlPlane
namespaces:
  install: []
  cluster: []
  discover: true
  ignore: []
  propagate: []
  labels: {}
  deletion: Deny
  protect: []
protection:           # the first seven follow namespaces.deletion unless they are set
  keepData: true
  crds: Deny
  clusterAPI: Deny
  joinSecrets: Deny
  works: Deny
  bindings: Deny
  placement: Deny
  members: Allow
  objects: []
exclusions:
  action: Strip
  presets: [argocd]
  labels: []
  annotations: []
  keep:
    labels: []
    annotations: []
  fixExisting: true   # false unless the action is Strip
  failurePolicy: Fail
  overridePolicy: true
  conflicts: Deny
accurate:
  enabled: false
  user: system:serviceaccount:accurate:accurate-controller-manager
  # resources: those of hnc, and resourcequotas
hnc:
  enabled: false
  user: system:serviceaccount:hnc-system:default
  resources: [configmaps, secrets, roles.rbac.authorization.k8s.io, rolebindings.rbac.authorization.k8s.io]
notInherited:
  labels: []
  annotations: []
copiers: []
