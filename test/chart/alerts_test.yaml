# For promtool, against the rules that the chart renders.
rule_files: [alerts.yaml]
tests:
  - name: all is well, though a follower lags
    interval: 1m
    input_series:
      - {series: 'karmada_guard_config_info{job="karmada-guard-metrics",namespace="karmada-system",pod="a"}', values: 1+0x60}
      - {series: 'karmada_guard_config_last_reload_successful{job="karmada-guard-metrics",namespace="karmada-system",pod="a"}', values: 1+0x10 0 0 1+0x48}
      - {series: 'karmada_guard_registration_in_sync{job="karmada-guard-metrics",namespace="karmada-system",pod="a"}', values: 1+0x60}
      - {series: 'karmada_guard_registration_in_sync{job="karmada-guard-metrics",namespace="karmada-system",pod="b"}', values: 0+0x60}
      - {series: 'karmada_guard_certificate_expiry_timestamp_seconds{job="karmada-guard-metrics",namespace="karmada-system",pod="a"}', values: 691200+0x60} # 8 days
      - {series: 'karmada_guard_override_policy_state{job="karmada-guard-metrics",namespace="karmada-system",pod="a",state="current"}', values: 1+0x60}
      - {series: 'karmada_guard_override_policy_state{job="karmada-guard-metrics",namespace="karmada-system",pod="b",state="off"}', values: 1+0x60}
      - {series: 'karmada_guard_leader{job="karmada-guard-metrics",namespace="karmada-system",pod="a"}', values: 1+0x10 0 1+0x48}
      - {series: 'karmada_guard_leader{job="karmada-guard-metrics",namespace="karmada-system",pod="b"}', values: 0+0x60}
      - {series: 'karmada_guard_degraded{job="karmada-guard-metrics",namespace="karmada-system",pod="a",reason="missing-rights"}', values: 0+0x10 3 3 0+0x47}
      - {series: 'karmada_guard_lookup_failures_total{job="karmada-guard-metrics",namespace="karmada-system",pod="a",rule="work-deletion"}', values: 0 1+0x59}
      - {series: 'karmada_guard_uncovered_namespaces{job="karmada-guard-metrics",namespace="karmada-system",pod="a",reason="unlabelled"}', values: 9000-900x10 0+0x49}
    alert_rule_test:
      - {eval_time: 12m, alertname: KarmadaGuardNoLeader}
      - {eval_time: 12m, alertname: KarmadaGuardDegraded}
      - {eval_time: 12m, alertname: KarmadaGuardLookupsFailing}
      - {eval_time: 16m, alertname: KarmadaGuardNamespacesUncovered}
      - {eval_time: 30m, alertname: KarmadaGuardOverridePolicyFailing}
      - {eval_time: 30m, alertname: KarmadaGuardDown}
      - {eval_time: 12m, alertname: KarmadaGuardBadConfig}
      - {eval_time: 30m, alertname: KarmadaGuardRegistrationFailing}
      - {eval_time: 30m, alertname: KarmadaGuardCertificateExpiring}

  - name: every replica is gone, while another release is up
    interval: 1m
    input_series:
      - {series: 'karmada_guard_config_info{job="karmada-guard-metrics",namespace="karmada-system",pod="a"}', values: 1+0x5 stale}
      - {series: 'karmada_guard_config_info{job="host-karmada-guard-metrics",namespace="karmada-system",pod="c"}', values: 1+0x60}
    alert_rule_test:
      - {eval_time: 7m, alertname: KarmadaGuardDown}
      - eval_time: 9m
        alertname: KarmadaGuardDown
        exp_alerts:
          - exp_labels: &critical {severity: critical, job: karmada-guard-metrics, namespace: karmada-system}
            exp_annotations:
              summary: No replica of karmada-guard is up.
              description: Unjoins wait until one is back, and so do copies with keys that the override policy does not remove.

  - name: up, but in trouble
    interval: 1m
    input_series:
      - {series: 'karmada_guard_config_last_reload_successful{job="karmada-guard-metrics",namespace="karmada-system",pod="a"}', values: 1+0x60}
      - {series: 'karmada_guard_config_last_reload_successful{job="karmada-guard-metrics",namespace="karmada-system",pod="b"}', values: 0+0x60}
      - {series: 'karmada_guard_registration_in_sync{job="karmada-guard-metrics",namespace="karmada-system",pod="a"}', values: 0+0x60}
      - {series: 'karmada_guard_certificate_expiry_timestamp_seconds{job="karmada-guard-metrics",namespace="karmada-system",pod="a"}', values: 604800+0x60} # 7 days
      - {series: 'karmada_guard_override_policy_state{job="karmada-guard-metrics",namespace="karmada-system",pod="a",state="missing-rights"}', values: 1+0x60}
      - {series: 'karmada_guard_held_members{job="karmada-guard-metrics",namespace="karmada-system",pod="a"}', values: 0 1+0x60}
    alert_rule_test:
      - {eval_time: 1m, alertname: KarmadaGuardMemberHeld, exp_alerts: []}
      - eval_time: 3m
        alertname: KarmadaGuardMemberHeld
        exp_alerts:
          - exp_labels: *critical
            exp_annotations:
              summary: A Cluster was deleted, and karmada-guard holds the member's workloads in place.
              description: They still get edits, but none can be moved or scaled. karmada-guard status gives the commands to finish the unjoin, or to take the member back.
      - eval_time: 16m
        alertname: KarmadaGuardOverridePolicyFailing
        exp_alerts:
          - exp_labels: {severity: warning, job: karmada-guard-metrics, namespace: karmada-system, state: missing-rights}
            exp_annotations:
              summary: karmada-guard cannot keep its override policy.
              description: Karmada may be unable to deliver or move workloads while the guard is down. The leader's log says what is missing.
      - eval_time: 6m
        alertname: KarmadaGuardBadConfig
        exp_alerts:
          - exp_labels: &warning {severity: warning, job: karmada-guard-metrics, namespace: karmada-system}
            exp_annotations:
              summary: karmada-guard cannot load its config.
              description: The last good config is in force, but a new pod would not start. The log names the fault.
      - eval_time: 6m
        alertname: KarmadaGuardRegistrationFailing
        exp_alerts:
          - exp_labels: *critical
            exp_annotations:
              summary: karmada-guard cannot keep its webhook configurations current.
              description: Rules may not be in force. Read the leader's log, and run karmada-guard verify.
      - eval_time: 16m
        alertname: KarmadaGuardCertificateExpiring
        exp_alerts:
          - exp_labels: *warning
            exp_annotations:
              summary: The certificate of karmada-guard is near its expiry.
              description: Its renewal is overdue. Once it expires, the guard is as good as down.

  - name: its rights are gone
    interval: 1m
    input_series:
      - {series: 'karmada_guard_leader{job="karmada-guard-metrics",namespace="karmada-system",pod="a"}', values: 1 0+0x60}
      - {series: 'karmada_guard_leader{job="karmada-guard-metrics",namespace="karmada-system",pod="b"}', values: 0+0x60}
      - {series: 'karmada_guard_degraded{job="karmada-guard-metrics",namespace="karmada-system",pod="a",reason="missing-rights"}', values: 30+0x60}
      - {series: 'karmada_guard_lookup_failures_total{job="karmada-guard-metrics",namespace="karmada-system",pod="a",rule="work-deletion"}', values: 0+1x60}
      - {series: 'karmada_guard_uncovered_namespaces{job="karmada-guard-metrics",namespace="karmada-system",pod="a",reason="unlabelled"}', values: 2+0x60}
    alert_rule_test:
      - eval_time: 4m
        alertname: KarmadaGuardNoLeader
        exp_alerts:
          - exp_labels: *critical
            exp_annotations:
              summary: No replica of karmada-guard holds the Lease.
              description: Nothing keeps the registration, the override policy or the labels, and a new config does not take effect. The log says why.
      - eval_time: 6m
        alertname: KarmadaGuardDegraded
        exp_alerts:
          - exp_labels: {severity: warning, job: karmada-guard-metrics, namespace: karmada-system, reason: missing-rights}
            exp_annotations:
              summary: karmada-guard does less than its config asks.
              description: The label reason says why. The log and karmada-guard status give the remedy.
      - eval_time: 12m
        alertname: KarmadaGuardLookupsFailing
        exp_alerts:
          - exp_labels: {severity: warning, job: karmada-guard-metrics, namespace: karmada-system, rule: work-deletion}
            exp_annotations:
              summary: karmada-guard cannot read what its rules need.
              description: Such requests are refused, or pass unchecked. The log has the API server's error.
      - eval_time: 16m
        alertname: KarmadaGuardNamespacesUncovered
        exp_alerts:
          - exp_labels: *warning
            exp_annotations:
              summary: Some namespaces are not fully protected by karmada-guard.
              description: The match conditions cannot hold every discovered name. karmada-guard status names them, with the remedy.

  - name: a refused deletion is retried, and a key is contested; a pattern alone is neither
    interval: 1m
    input_series:
      - {series: 'karmada_guard_repeated_refusals{job="karmada-guard-metrics",namespace="karmada-system",pod="a"}', values: 0+0x60}
      - {series: 'karmada_guard_repeated_refusals{job="karmada-guard-metrics",namespace="karmada-system",pod="b"}', values: 0 1+0x10 0+0x48}
      - {series: 'karmada_guard_exclusions_needing_guard{job="karmada-guard-metrics",namespace="karmada-system",pod="a",reason="pattern"}', values: 3+0x60}
      - {series: 'karmada_guard_exclusions_needing_guard{job="karmada-guard-metrics",namespace="karmada-system",pod="a",reason="contested"}', values: 0+0x10 1+0x49}
    alert_rule_test:
      - eval_time: 4m
        alertname: KarmadaGuardRepeatedRefusals
        exp_alerts:
          - exp_labels: *warning
            exp_annotations:
              summary: Something keeps retrying a write that karmada-guard refuses.
              description: The write goes through as soon as the object is unlocked or the guard is switched off. karmada-guard status names the object and the user.
      - {eval_time: 13m, alertname: KarmadaGuardRepeatedRefusals}
      - {eval_time: 10m, alertname: KarmadaGuardKeyContested}
      - eval_time: 17m
        alertname: KarmadaGuardKeyContested
        exp_alerts:
          - exp_labels: *warning
            exp_annotations:
              summary: An override policy has made an excluded key depend on karmada-guard.
              description: While the guard is down, objects with that key are not delivered, or arrive with it. karmada-guard status names the policy.

  - name: a paused guard raises that alert, and not the one about its registration
    interval: 1m
    input_series:
      - {series: 'karmada_guard_paused{job="karmada-guard-metrics",namespace="karmada-system",pod="a"}', values: 0 1+0x20 0+0x10}
      - {series: 'karmada_guard_registration_in_sync{job="karmada-guard-metrics",namespace="karmada-system",pod="a"}', values: 1 0+0x20 1+0x10}
    alert_rule_test:
      - eval_time: 10m
        alertname: KarmadaGuardPaused
        exp_alerts:
          - exp_labels: *warning
            exp_annotations:
              summary: karmada-guard is paused.
              description: Nothing is protected until someone runs karmada-guard resume.
      - {eval_time: 10m, alertname: KarmadaGuardRegistrationFailing}
      - {eval_time: 25m, alertname: KarmadaGuardPaused}

  - name: data stays unkept
    interval: 1m
    input_series:
      - {series: 'karmada_guard_bindings_at_risk{job="karmada-guard-metrics",namespace="karmada-system",pod="a",reason="unkept-data"}', values: 3+0x20 0+0x20}
    alert_rule_test:
      - {eval_time: 14m, alertname: KarmadaGuardDataUnkept}
      - eval_time: 16m
        alertname: KarmadaGuardDataUnkept
        exp_alerts:
          - exp_labels: *warning
            exp_annotations:
              summary: karmada-guard is not keeping some data.
              description: A move or a scale to zero could delete it on its members. karmada-guard status names it, and the log says why.
      - {eval_time: 22m, alertname: KarmadaGuardDataUnkept}

  - name: a placement is kept
    interval: 1m
    input_series:
      - {series: 'karmada_guard_bindings_at_risk{job="karmada-guard-metrics",namespace="karmada-system",pod="a",reason="refused-placement"}', values: 1+0x5 0+0x5}
    alert_rule_test:
      - {eval_time: 1m, alertname: KarmadaGuardPlacementKept}
      - eval_time: 3m
        alertname: KarmadaGuardPlacementKept
        exp_alerts:
          - exp_labels: *warning
            exp_annotations:
              summary: karmada-guard is keeping a workload where its placement no longer fits.
              description: It gets no new replica count, and would be deleted there without the guard. karmada-guard status names it, with the remedy.
      - {eval_time: 7m, alertname: KarmadaGuardPlacementKept}

  - name: workloads are lost, or about to be
    interval: 1m
    input_series:
      - {series: 'karmada_guard_bindings_at_risk{job="karmada-guard-metrics",namespace="karmada-system",pod="a",reason="eviction-pending"}', values: 0 1+0x12 0}
      - {series: 'karmada_guard_bindings_at_risk{job="karmada-guard-metrics",namespace="karmada-system",pod="a",reason="runs-nowhere"}', values: 0 1+0x12 0}
      - {series: 'karmada_guard_bindings_at_risk{job="karmada-guard-metrics",namespace="karmada-system",pod="a",reason="not-applied"}', values: 0 1+0x12 0}
    alert_rule_test:
      - {eval_time: 1m, alertname: KarmadaGuardEvictionPending}
      - eval_time: 2m
        alertname: KarmadaGuardEvictionPending
        exp_alerts:
          - exp_labels: *critical
            exp_annotations:
              summary: An eviction has nowhere to go.
              description: Karmada deletes the workload when the eviction times out, by default after 10 minutes. karmada-guard status gives the deadline, and the command that cancels it.
      - {eval_time: 2m, alertname: KarmadaGuardRunsNowhere}
      - eval_time: 4m
        alertname: KarmadaGuardRunsNowhere
        exp_alerts:
          - exp_labels: *critical
            exp_annotations:
              summary: A workload is placed on no member.
              description: Karmada's scheduler finds no member that fits. karmada-guard status names the workload, with the scheduler's reason.
      - {eval_time: 9m, alertname: KarmadaGuardNotApplied}
      - eval_time: 12m
        alertname: KarmadaGuardNotApplied
        exp_alerts:
          - exp_labels: *warning
            exp_annotations:
              summary: Karmada has not applied an object on a member.
              description: After a move, it may run on no member. karmada-guard status names the object, with Karmada's reason.

  - name: the kubeconfig's certificate nears its end, and is replaced
    interval: 1m
    input_series:
      # 14 days and 10 minutes, and then a year.
      - {series: 'karmada_guard_client_certificate_expiry_timestamp_seconds{job="karmada-guard-metrics",namespace="karmada-system",pod="a"}', values: 1210200+0x30 31536000+0x5}
    alert_rule_test:
      - {eval_time: 20m, alertname: KarmadaGuardClientCertificateExpiring}
      - eval_time: 28m
        alertname: KarmadaGuardClientCertificateExpiring
        exp_alerts:
          - exp_labels: *warning
            exp_annotations:
              summary: The certificate in the kubeconfig of karmada-guard expires within 14 days.
              description: After that the guard can look nothing up, and refuses what it cannot check. Replace the kubeconfig in its Secret; no restart is needed.
      - {eval_time: 33m, alertname: KarmadaGuardClientCertificateExpiring}
