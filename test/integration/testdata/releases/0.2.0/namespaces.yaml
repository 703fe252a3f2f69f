# Recorded by TestRecordReleases. Do not edit.
apiVersion: v1
items:
- apiVersion: v1
  kind: Namespace
  metadata:
    labels:
      app.kubernetes.io/managed-by: karmada
      example.com/owner: sre
      karmada-guard.io/role: install
      kubernetes.io/metadata.name: demo
      namespace.karmada.io/skip-auto-propagation: "true"
    name: demo
- apiVersion: v1
  kind: Namespace
  metadata:
    labels:
      app.kubernetes.io/managed-by: karmada
      example.com/owner: sre
      karmada-guard.io/role: cluster
      kubernetes.io/metadata.name: fleet-creds
      namespace.karmada.io/skip-auto-propagation: "true"
    name: fleet-creds
- apiVersion: v1
  kind: Namespace
  metadata:
    labels:
      app.kubernetes.io/managed-by: karmada
      example.com/owner: sre
      karmada-guard.io/role: cluster
      kubernetes.io/metadata.name: karmada-cluster
      namespace.karmada.io/skip-auto-propagation: "true"
    name: karmada-cluster
- apiVersion: v1
  kind: Namespace
  metadata:
    labels:
      app.kubernetes.io/managed-by: karmada
      example.com/owner: sre
      karmada-guard.io/role: execution
      karmada.io/system: "true"
      kubernetes.io/metadata.name: karmada-es-edge
      namespace.karmada.io/skip-auto-propagation: "true"
    name: karmada-es-edge
- apiVersion: v1
  kind: Namespace
  metadata:
    labels:
      app.kubernetes.io/managed-by: karmada
      example.com/owner: sre
      karmada-guard.io/role: execution
      karmada.io/system: "true"
      kubernetes.io/metadata.name: karmada-es-member1
      namespace.karmada.io/skip-auto-propagation: "true"
    name: karmada-es-member1
- apiVersion: v1
  kind: Namespace
  metadata:
    labels:
      app.kubernetes.io/managed-by: karmada
      example.com/owner: sre
      karmada-guard.io/role: install
      kubernetes.io/metadata.name: platform
      namespace.karmada.io/skip-auto-propagation: "true"
    name: platform
- apiVersion: v1
  kind: Namespace
  metadata:
    labels:
      app.kubernetes.io/managed-by: karmada
      example.com/owner: sre
      karmada-guard.io/role: install
      kubernetes.io/metadata.name: platform-docs
    name: platform-docs
- apiVersion: v1
  kind: Namespace
  metadata:
    annotations:
      karmada-guard.io/allow-deletion: platform-old
    labels:
      app.kubernetes.io/managed-by: karmada
      example.com/owner: sre
      karmada-guard.io/role: install
      kubernetes.io/metadata.name: platform-old
      namespace.karmada.io/skip-auto-propagation: "true"
    name: platform-old
- apiVersion: v1
  kind: Namespace
  metadata:
    labels:
      kubernetes.io/metadata.name: platform-scratch
    name: platform-scratch
- apiVersion: v1
  kind: Namespace
  metadata:
    labels:
      kubernetes.io/metadata.name: shop
    name: shop
kind: List
