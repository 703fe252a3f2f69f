apiVersion: v2
name: karmada-guard
description: Refuses the deletions that break Karmada, and keeps GitOps tracking keys off propagated copies
type: application
version: 0.4.0
appVersion: 0.4.0
