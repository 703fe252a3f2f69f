apiVersion: v2
name: karmada-guard
description: Protects Karmada's namespaces, and keeps GitOps tracking keys off propagated copies
type: application
version: 0.1.0
appVersion: 0.1.0
