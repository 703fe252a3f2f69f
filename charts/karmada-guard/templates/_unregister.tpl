{{/*
A Job that runs unregister. Takes root, suffix, annotations, account and args. It uses no
priority class, which on GKE needs the quota, and the release's objects may be gone by then.
*/}}
{{- define "guard.unregisterJob" -}}
{{- $root := .root -}}
{{- $v := $root.Values -}}
{{- $controlPlane := include "guard.controlPlane" $root -}}
apiVersion: batch/v1
kind: Job
{{ include "guard.metadata" (list $root .suffix (merge (dict "helm.sh/hook-weight" "1" "helm.sh/hook-output-log-policy" "hook-failed") .annotations)) }}
spec:
  backoffLimit: 1
  template:
    metadata:
      labels:
        {{- include "guard.podLabels" (list $root "unregister") | nindent 8 }}
    spec:
      restartPolicy: Never
      {{- if not $controlPlane }}
      serviceAccountName: {{ quote .account }}
      {{- end }}
      {{- include "guard.podSettings" $root | nindent 6 }}
      containers:
        - name: unregister
          {{- include "guard.containerSettings" $root | nindent 10 }}
          args:
            - unregister
            {{- toYaml .args | nindent 12 }}
            - {{ print "--leader-election-namespace=" $v.leaderElection.namespace | quote }}
      {{- if $controlPlane }}
            - {{ if $v.uninstall.ignoreUnreachable }}--ignore-unreachable{{ else }}--ignore-gone{{ end }}
            {{- if $v.uninstall.requireKubeconfig }}
            - --require-kubeconfig
            {{- end }}
            {{- if $v.uninstall.purge }}
            - --purge
            {{- end }}
            - {{ print "--kubeconfig=/etc/karmada-guard/karmada/" $v.karmada.kubeconfig.key | quote }}
      {{- end }}
          volumeMounts:
            - {name: config, mountPath: /etc/karmada-guard/config, readOnly: true}
            {{- if $controlPlane }}
            {{- include "guard.kubeconfigMount" $root | nindent 12 }}
            {{- end }}
      volumes:
        {{- /* It is empty once the release's objects have been deleted. */}}
        - name: config
          configMap: {name: {{ include "guard.fullname" $root | quote }}, optional: true}
      {{- if $controlPlane }}
        {{- /* With every key, so that a renamed one is not taken for a Karmada that is gone. */}}
        - name: karmada
          secret: {secretName: {{ quote $v.karmada.kubeconfig.secretName }}, optional: true}
      {{- end }}
{{- end -}}
