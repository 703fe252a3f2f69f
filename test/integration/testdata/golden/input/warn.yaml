apiVersion: karmada-guard.io/v1alpha1
kind: GuardConfiguration
namespaces: {deletion: Warn}
exclusions: {action: Warn, overridePolicy: false}
