{{- /*
A fail-closed webhook must not outlive its server. This runs after the Deployment
is deleted, since a running guard would register again. The release's other
objects are gone by then too, so it brings its own rights, and uses no priority
class, which on GKE needs the quota.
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
apiVersion: batch/v1
kind: Job
{{ include "guard.metadata" (list . "-unregister" (merge (dict "helm.sh/hook-weight" "1") $hook)) }}
spec:
  backoffLimit: 1
  template:
    metadata:
      labels:
        {{- include "guard.podLabels" (list . "unregister") | nindent 8 }}
    spec:
      restartPolicy: Never
      {{- if not $controlPlane }}
      serviceAccountName: {{ quote $account }}
      {{- end }}
      {{- include "guard.podSettings" . | nindent 6 }}
      containers:
        - name: unregister
          {{- include "guard.containerSettings" . | nindent 10 }}
          args:
            - unregister
            - --wait={{ int .Values.uninstall.timeoutSeconds }}s
            - {{ print "--leader-election-namespace=" .Values.leaderElection.namespace | quote }}
      {{- if $controlPlane }}
            - --ignore-unreachable
            {{- if .Values.uninstall.purge }}
            - --purge
            {{- end }}
            {{- include "guard.kubeconfigArg" . | nindent 12 }}
          volumeMounts:
            {{- include "guard.kubeconfigMount" . | nindent 12 }}
      volumes:
        {{- include "guard.kubeconfigVolume" (list . true) | nindent 8 }}
      {{- end }}
{{- /*
cert-manager leaves its Secrets behind. Helm deletes what has a hook's name before
it creates the hook, and the hook afterwards, so these remove them with no rights.
*/}}
{{- if not .Values.certificates.existingSecret }}
{{- range ternary (list "-tls" "-ca") (list "-tls") (empty .Values.certificates.issuerRef) }}
---
apiVersion: v1
kind: Secret
{{ include "guard.metadata" (list $ . (merge (dict "helm.sh/hook-weight" "2") $hook)) }}
{{- end }}
{{- end }}
