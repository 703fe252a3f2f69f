{{- /* `helm test`. A dry run needs the right to write, so these rights exist only while it runs. */ -}}
{{- $hook := dict "helm.sh/hook" "test" "helm.sh/hook-delete-policy" "before-hook-creation,hook-succeeded" -}}
{{- /* A failed pod stays, for its log. */ -}}
{{- $rights := merge (dict "helm.sh/hook-delete-policy" "before-hook-creation,hook-succeeded,hook-failed") $hook -}}
{{- /* Argo CD never runs Helm's tests. It prefers its own annotations, and Helm ignores them. */ -}}
{{- if .Values.test.postSync -}}
{{- $deletion := "BeforeHookCreation,HookSucceeded" -}}
{{- $_ := merge $hook (dict "argocd.argoproj.io/hook" "PostSync" "argocd.argoproj.io/hook-delete-policy" $deletion) -}}
{{- $_ := merge $rights (dict "argocd.argoproj.io/hook" "PostSync" "argocd.argoproj.io/hook-delete-policy" (print $deletion ",HookFailed")) -}}
{{- end -}}
{{- $controlPlane := include "guard.controlPlane" . -}}
{{- $account := print (include "guard.fullname" .) "-verify" -}}
{{- if not $controlPlane -}}
apiVersion: v1
kind: ServiceAccount
{{ include "guard.metadata" (list . "-verify" $rights) }}
{{ include "guard.grant" (dict "root" . "kind" "ClusterRole" "suffix" "-verify" "account" $account "annotations" $rights "rules" (include "guard.verifyRules" .)) }}
---
{{ end -}}
apiVersion: v1
kind: Pod
metadata:
  name: {{ quote $account }}
  namespace: {{ quote .Release.Namespace }}
  labels:
    {{- include "guard.podLabels" (list . "verify") | nindent 4 }}
  annotations:
    {{- merge (dict "helm.sh/hook-weight" "1") $hook | toYaml | nindent 4 }}
spec:
  restartPolicy: Never
  {{- if not $controlPlane }}
  serviceAccountName: {{ quote $account }}
  {{- end }}
  {{- include "guard.podSettings" . | nindent 2 }}
  containers:
    - name: verify
      {{- include "guard.containerSettings" . | nindent 6 }}
      args:
        - verify
        - --config=/etc/karmada-guard/config/config.yaml
        - --wait={{ int .Values.test.timeoutSeconds }}s
        {{- if $controlPlane }}
        {{- include "guard.kubeconfigArg" . | nindent 8 }}
        {{- end }}
      volumeMounts:
        - {name: config, mountPath: /etc/karmada-guard/config, readOnly: true}
        {{- if $controlPlane }}
        {{- include "guard.kubeconfigMount" . | nindent 8 }}
        {{- end }}
  volumes:
    - name: config
      configMap:
        name: {{ include "guard.fullname" . | quote }}
    {{- if $controlPlane }}
    {{- include "guard.kubeconfigVolume" . | nindent 4 }}
    {{- end }}
