---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: karmada-guard
rules:
- apiGroups:
  - admissionregistration.k8s.io
  resourceNames:
  - karmada-guard
  resources:
  - mutatingwebhookconfigurations
  verbs:
  - create
  - delete
  - list
  - patch
  - update
  - watch
- apiGroups:
  - admissionregistration.k8s.io
  resourceNames:
  - karmada-guard
  resources:
  - validatingwebhookconfigurations
  verbs:
  - create
  - delete
  - get
  - list
  - patch
  - update
  - watch
- apiGroups:
  - cluster.karmada.io
  resources:
  - clusters
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - apiregistration.k8s.io
  resourceNames:
  - v1alpha1.cluster.karmada.io
  resources:
  - apiservices
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - ""
  resources:
  - events
  verbs:
  - create
  - patch
- apiGroups:
  - policy.karmada.io
  resources:
  - overridepolicies
  verbs:
  - list
  - watch
- apiGroups:
  - policy.karmada.io
  resources:
  - clusteroverridepolicies
  verbs:
  - list
  - watch
- apiGroups:
  - policy.karmada.io
  resourceNames:
  - karmada-guard
  resources:
  - clusteroverridepolicies
  verbs:
  - create
  - delete
  - get
  - patch
  - update
- apiGroups:
  - ""
  resources:
  - namespaces
  verbs:
  - get
  - list
  - patch
  - watch
- apiGroups:
  - work.karmada.io
  resources:
  - resourcebindings
  verbs:
  - get
- apiGroups:
  - work.karmada.io
  resources:
  - clusterresourcebindings
  verbs:
  - get
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: karmada-guard
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: karmada-guard
subjects:
- apiGroup: rbac.authorization.k8s.io
  kind: User
  name: karmada-guard
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: karmada-guard
  namespace: kube-system
rules:
- apiGroups:
  - coordination.k8s.io
  resources:
  - leases
  verbs:
  - create
- apiGroups:
  - coordination.k8s.io
  resourceNames:
  - karmada-guard
  resources:
  - leases
  verbs:
  - get
  - update
  - delete
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: karmada-guard
  namespace: kube-system
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: karmada-guard
subjects:
- apiGroup: rbac.authorization.k8s.io
  kind: User
  name: karmada-guard
