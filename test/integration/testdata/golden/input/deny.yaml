apiVersion: karmada-guard.io/v1alpha1
kind: GuardConfiguration
exclusions: {action: Deny, conflicts: Deny}
protection: {members: Deny, placement: Deny}
