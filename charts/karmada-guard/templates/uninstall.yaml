{{- /*
A fail-closed webhook must not outlive its server. This runs after the Deployment
is deleted, since a running guard would register again. The release's other
objects are gone by then too, so it brings its own rights and NetworkPolicy. Argo CD
also runs it when an Application is deleted without its resources, and the guard must then stay.
*/ -}}
{{- $hook := dict "helm.sh/hook" "post-delete" "helm.sh/hook-delete-policy" "before-hook-creation,hook-succeeded" -}}
{{- $controlPlane := include "guard.controlPlane" . -}}
{{- $account := print (include "guard.fullname" .) "-unregister" -}}
{{- if not $controlPlane -}}
apiVersion: v1
kind: ServiceAccount
{{ include "guard.metadata" (list . "-unregister" $hook) }}
{{- $grant := dict "root" . "suffix" "-unregister" "account" $account "annotations" $hook }}
{{ include "guard.grant" (merge (dict "kind" "ClusterRole" "rules" (include "guard.unregisterRules" .)) $grant) }}
{{ include "guard.grant" (merge (dict "kind" "Role" "rules" (include "guard.unregisterLeaseRules" .)) $grant) }}
---
{{ end -}}
{{- if .Values.networkPolicy.enabled -}}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
{{ include "guard.metadata" (list . "-unregister" $hook) }}
spec:
  podSelector:
    matchLabels:
      {{- merge (dict "app.kubernetes.io/component" "unregister") (include "guard.selector" . | fromYaml) | toYaml | nindent 6 }}
  policyTypes: [Egress]
  egress:
    {{- include "guard.egress" . | nindent 4 }}
---
{{ end -}}
{{- $wait := printf "--wait=%ds" (int .Values.uninstall.timeoutSeconds) -}}
{{- $args := list $wait "--skip-if-running" "--installed-file=/etc/karmada-guard/config/config.yaml" -}}
{{ include "guard.unregisterJob" (dict "root" . "suffix" "-unregister" "annotations" $hook "account" $account "args" $args) }}
{{- /*
Helm drops a release even if that Job fails. This one comes first and changes
nothing, so after its failure the pods still run, and the uninstall can be repeated.
*/}}
{{- if not .Values.uninstall.ignoreUnreachable }}
---
{{ include "guard.unregisterJob" (dict "root" . "suffix" "-pre-delete" "annotations" (merge (dict "helm.sh/hook" "pre-delete") $hook) "account" (include "guard.serviceAccountName" .) "args" (list "--dry-run")) }}
{{- end }}
{{- /*
cert-manager leaves its Secrets behind. Helm deletes what has a hook's name before
it creates the hook, and the hook afterwards, so these remove them with no rights.
*/}}
{{- if not (or .Values.certificates.existingSecret .Values.uninstall.keepSecrets) }}
{{- range ternary (list "-tls" "-ca") (list "-tls") (empty .Values.certificates.issuerRef) }}
---
apiVersion: v1
kind: Secret
{{ include "guard.metadata" (list $ . (merge (dict "helm.sh/hook-weight" "2") $hook)) }}
{{- end }}
{{- end }}
