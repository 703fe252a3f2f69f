# The chart fills in the two words in capitals: a label selector, and a time in seconds.
groups:
  - name: karmada-guard
    rules:
      - alert: KarmadaGuardDown
        expr: absent(karmada_guard_config_info{RELEASE})
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: No replica of karmada-guard is up.
          description: Unjoins wait until one is back, and so do copies with keys that the override policy does not remove.
      - alert: KarmadaGuardBadConfig
        expr: min by (job, namespace) (karmada_guard_config_last_reload_successful{RELEASE}) == 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: karmada-guard cannot load its config.
          description: The last good config is in force, but a new pod would not start. The log names the fault.
      - alert: KarmadaGuardRegistrationFailing
        expr: max by (job, namespace) (karmada_guard_registration_in_sync{RELEASE}) == 0 unless on (job, namespace) karmada_guard_paused{RELEASE} == 1
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: karmada-guard cannot keep its webhook configurations current.
          description: Rules may not be in force. Read the leader's log, and run karmada-guard verify.
      - alert: KarmadaGuardCertificateExpiring
        expr: min by (job, namespace) (karmada_guard_certificate_expiry_timestamp_seconds{RELEASE}) - time() < NOTICE
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: The certificate of karmada-guard is near its expiry.
          description: Its renewal is overdue. Once it expires, the guard is as good as down.
      - alert: KarmadaGuardClientCertificateExpiring
        expr: min by (job, namespace) (karmada_guard_client_certificate_expiry_timestamp_seconds{RELEASE}) - time() < 14 * 86400
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: The certificate in the kubeconfig of karmada-guard expires within 14 days.
          description: After that the guard can look nothing up, and refuses what it cannot check. Replace the kubeconfig in its Secret; no restart is needed.
      - alert: KarmadaGuardOverridePolicyFailing
        expr: max by (job, namespace, state) (karmada_guard_override_policy_state{RELEASE,state!~"current|off"}) == 1
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: karmada-guard cannot keep its override policy.
          description: Karmada may be unable to deliver or move workloads while the guard is down. The leader's log says what is missing.
      - alert: KarmadaGuardMemberHeld
        expr: max by (job, namespace) (karmada_guard_held_members{RELEASE}) > 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: A Cluster was deleted, and karmada-guard holds the member's workloads in place.
          description: They still get edits, but none can be moved or scaled. karmada-guard status gives the commands to finish the unjoin, or to take the member back.
      - alert: KarmadaGuardNoLeader
        expr: max by (job, namespace) (karmada_guard_leader{RELEASE}) == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: No replica of karmada-guard holds the Lease.
          description: Nothing keeps the registration, the override policy or the labels, and a new config does not take effect. The log says why.
      - alert: KarmadaGuardDegraded
        expr: max by (job, namespace, reason) (karmada_guard_degraded{RELEASE}) > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: karmada-guard does less than its config asks.
          description: The label reason says why. The log and karmada-guard status give the remedy.
      - alert: KarmadaGuardLookupsFailing
        expr: sum by (job, namespace, rule) (rate(karmada_guard_lookup_failures_total{RELEASE}[5m])) > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: karmada-guard cannot read what its rules need.
          description: Such requests are refused, or pass unchecked. The log has the API server's error.
      - alert: KarmadaGuardNamespacesUncovered
        expr: sum by (job, namespace) (karmada_guard_uncovered_namespaces{RELEASE}) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: Some namespaces are not fully protected by karmada-guard.
          description: The match conditions cannot hold every discovered name. karmada-guard status names them, with the remedy.
      - alert: KarmadaGuardDataUnkept
        expr: max by (job, namespace) (karmada_guard_bindings_at_risk{RELEASE,reason="unkept-data"}) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: karmada-guard is not keeping some data.
          description: A move or a scale to zero could delete it on its members. karmada-guard status names it, and the log says why.
      - alert: KarmadaGuardPlacementKept
        expr: max by (job, namespace) (karmada_guard_bindings_at_risk{RELEASE,reason="refused-placement"}) > 0
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: karmada-guard is keeping a workload where its placement no longer fits.
          description: It gets no new replica count, and would be deleted there without the guard. karmada-guard status names it, with the remedy.
      - alert: KarmadaGuardEvictionPending
        expr: max by (job, namespace) (karmada_guard_bindings_at_risk{RELEASE,reason="eviction-pending"}) > 0
        for: 30s
        labels: {severity: critical}
        annotations:
          summary: An eviction has nowhere to go.
          description: Karmada deletes the workload when the eviction times out, by default after 10 minutes. karmada-guard status gives the deadline, and the command that cancels it.
      - alert: KarmadaGuardRunsNowhere
        expr: max by (job, namespace) (karmada_guard_bindings_at_risk{RELEASE,reason="runs-nowhere"}) > 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: A workload is placed on no member.
          description: Karmada's scheduler finds no member that fits. karmada-guard status names the workload, with the scheduler's reason.
      - alert: KarmadaGuardNotApplied
        expr: max by (job, namespace) (karmada_guard_bindings_at_risk{RELEASE,reason="not-applied"}) > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Karmada has not applied an object on a member.
          description: After a move, it may run on no member. karmada-guard status names the object, with Karmada's reason.
      - alert: KarmadaGuardRepeatedRefusals
        expr: max by (job, namespace) (karmada_guard_repeated_refusals{RELEASE}) > 0
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: Something keeps retrying a write that karmada-guard refuses.
          description: The write goes through as soon as the object is unlocked or the guard is switched off. karmada-guard status names the object and the user.
      - alert: KarmadaGuardKeyContested
        expr: max by (job, namespace) (karmada_guard_exclusions_needing_guard{RELEASE,reason="contested"}) > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: An override policy has made an excluded key depend on karmada-guard.
          description: While the guard is down, objects with that key are not delivered, or arrive with it. karmada-guard status names the policy.
      - alert: KarmadaGuardPaused
        expr: max by (job, namespace) (karmada_guard_paused{RELEASE}) == 1
        for: 1m
        labels: {severity: warning}
        annotations:
          summary: karmada-guard is paused.
          description: Nothing is protected until someone runs karmada-guard resume.
