{{- /* Values that the schema accepts one by one, but that contradict each other. */ -}}
{{- $v := .Values -}}

{{- if and (include "guard.controlPlane" .) (not $v.karmada.kubeconfig.secretName) -}}
{{- fail `

Set karmada.kubeconfig.secretName to a Secret in this namespace that holds a kubeconfig for karmada-apiserver.
Each Karmada installer leaves one:

  Installer                      karmada.kubeconfig.secretName   karmada.kubeconfig.key
  Helm chart, release R          R-kubeconfig                    kubeconfig
  karmadactl init, hack scripts  karmada-webhook-config          karmada.config
  Operator, instance P           P-admin-config                  karmada.config
                                 (P-karmada-admin-config, unless P contains "karmada")

With Karmada 1.12, the key is always kubeconfig, and karmadactl init names the Secret kubeconfig too.

To guard the cluster that the pods run in, set config.site to Cluster instead.` -}}
{{- end -}}

{{- if and (not (include "guard.controlPlane" .)) $v.karmada.kubeconfig.secretName -}}
{{- fail "karmada.kubeconfig.secretName is for config.site: ControlPlane; with site: Cluster, the guard uses its ServiceAccount" -}}
{{- end -}}

{{- $ports := list (int $v.webhook.port) (int $v.healthProbe.port) -}}
{{- if $v.metrics.enabled -}}
{{- $ports = append $ports (int $v.metrics.port) -}}
{{- else if or $v.metrics.serviceMonitor.enabled $v.metrics.prometheusRule.enabled $v.metrics.dashboard.enabled -}}
{{- fail "metrics.serviceMonitor, prometheusRule and dashboard need metrics.enabled" -}}
{{- end -}}
{{- if ne (len $ports) (len (uniq $ports)) -}}
{{- fail "each of the guard's ports must be different" -}}
{{- end -}}
{{- if and $v.hostNetwork (has 10250 $ports) -}}
{{- fail "with hostNetwork, port 10250 is the kubelet's; set webhook.port to another, such as 10260" -}}
{{- end -}}

{{- with include "guard.url" . -}}
{{- if not (regexMatch `^https://([A-Za-z0-9.-]+|\[[0-9a-fA-F:.]+\])(:[0-9]+)?$` .) -}}
{{- fail (printf "webhook.url %q must look like [https://]HOST[:PORT], with no path" $v.webhook.url) -}}
{{- end -}}
{{- end -}}

{{- if and $v.service.nodePort (eq $v.service.type "ClusterIP") -}}
{{- fail "service.nodePort needs service.type NodePort or LoadBalancer" -}}
{{- end -}}

{{- if and (hasKey $v.podDisruptionBudget "minAvailable") (hasKey $v.podDisruptionBudget "maxUnavailable") -}}
{{- fail "set only one of podDisruptionBudget.minAvailable and podDisruptionBudget.maxUnavailable" -}}
{{- end -}}

{{- $c := $v.certificates -}}
{{- if and $c.existingSecret $c.issuerRef -}}
{{- fail "set only one of certificates.existingSecret and certificates.issuerRef" -}}
{{- end -}}
{{- if not $c.existingSecret -}}
{{- $ascending := list $c.renewBefore $c.duration -}}
{{- if not $c.issuerRef }}{{ $ascending = concat $ascending (list $c.ca.renewBefore $c.ca.duration) }}{{ end -}}
{{- $previous := 0 -}}
{{- range $ascending -}}
{{- if le (atoi (trimSuffix "h" .)) $previous -}}
{{- fail "in certificates, each must be longer than the one before: renewBefore, duration, ca.renewBefore, ca.duration" -}}
{{- end -}}
{{- $previous = atoi (trimSuffix "h" .) -}}
{{- end -}}
{{- end -}}

{{- if and (not (include "guard.controlPlane" .)) (not $v.serviceAccount.create) (not $v.serviceAccount.name) -}}
{{- fail "set serviceAccount.name; otherwise every pod that uses the default account would get the guard's rights" -}}
{{- end -}}
