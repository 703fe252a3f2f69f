# Recorded by TestRecordReleases. Do not edit.
apiVersion: v1
items:
- apiVersion: admissionregistration.k8s.io/v1
  kind: MutatingWebhookConfiguration
  metadata:
    annotations:
      admissions.enforcer/disabled: "true"
      karmada-guard.io/config: '{"apiVersion":"karmada-guard.io/v1alpha1","kind":"GuardConfiguration","site":"ControlPlane","namespaces":{"install":["platform*"],"cluster":["fleet-creds"],"discover":true,"ignore":["platform-scratch"],"propagate":["platform-docs"],"labels":{"example.com/owner":"sre"},"deletion":"Deny","protect":["sho*"]},"exclusions":{"action":"Strip","presets":["argocd","flux"],"labels":["ci/*"],"annotations":["example.com/build"],"keep":{"labels":["ci/team"],"annotations":[]},"fixExisting":true,"failurePolicy":"Fail","conflicts":"Deny"},"accurate":{"enabled":false,"user":"system:serviceaccount:accurate:accurate-controller-manager","resources":["configmaps","secrets","roles.rbac.authorization.k8s.io","rolebindings.rbac.authorization.k8s.io"]},"hnc":{"enabled":false,"user":"system:serviceaccount:hnc-system:default","resources":["configmaps","secrets","roles.rbac.authorization.k8s.io","rolebindings.rbac.authorization.k8s.io"]},"notInherited":{"labels":[],"annotations":[]},"protection":{"clusterAPI":"Warn","members":"Deny","bindings":"Warn","objects":[{"resources":["configmaps"],"names":["ledger-*"],"namespaces":["shop"]}]}}'
      karmada-guard.io/config-hash: 47706ed54f49e66f
    labels:
      app.kubernetes.io/name: karmada-guard
    name: karmada-guard
- apiVersion: admissionregistration.k8s.io/v1
  kind: ValidatingWebhookConfiguration
  metadata:
    annotations:
      admissions.enforcer/disabled: "true"
      karmada-guard.io/certificate-validity: 2026-12-31T20:49:49Z/2027-03-31T21:49:49Z
      karmada-guard.io/config-hash: 47706ed54f49e66f
      karmada-guard.io/discovered: '{"install":["demo"]}'
      karmada-guard.io/lease-namespace: kube-system
      karmada-guard.io/paused: "true"
    labels:
      app.kubernetes.io/name: karmada-guard
    name: karmada-guard
kind: List
