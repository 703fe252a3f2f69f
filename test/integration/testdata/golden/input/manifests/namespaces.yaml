---
{apiVersion: v1, kind: Namespace, metadata: {name: karmada-system}}
---
{apiVersion: v1, kind: Namespace, metadata: {name: karmada-es-tokyo,
  annotations: {karmada-guard.io/allow-deletion: karmada-es-tokyo}}}
---
{apiVersion: v1, kind: Namespace, metadata: {name: platform-docs}}
---
{apiVersion: v1, kind: Namespace, metadata: {name: platform-scratch}}
---
{apiVersion: v1, kind: Namespace, metadata: {name: creds, labels: {karmada.io/system: "true"}}}
---
{apiVersion: v1, kind: Namespace, metadata: {name: shop, labels: {argocd.argoproj.io/instance: shop}}}
