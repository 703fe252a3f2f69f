apiVersion: karmada-guard.io/v1alpha1
kind: GuardConfiguration
exclusions: {presets: [argo-cd], labels: [team/.*]}
