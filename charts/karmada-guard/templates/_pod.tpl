{{/* What the guard's pods and its hooks' pods share. */}}

{{- define "guard.podLabels" -}}
{{- $ := first . -}}
{{- merge (dict "app.kubernetes.io/component" (last .)) (include "guard.labels" $ | fromYaml) $.Values.podLabels | toYaml -}}
{{- end -}}

{{- define "guard.podSettings" -}}
{{- /* On a control plane, the host's token could only lead the guard to the wrong API server. */ -}}
automountServiceAccountToken: {{ empty (include "guard.controlPlane" .) }}
enableServiceLinks: false
{{- with .Values.podSecurityContext }}
securityContext:
  {{- toYaml . | nindent 2 }}
{{- end }}
{{- range $key, $value := pick .Values "imagePullSecrets" "nodeSelector" "tolerations" }}
{{- if $value }}
{{ $key }}:
  {{- toYaml $value | nindent 2 }}
{{- end }}
{{- end }}
{{- end -}}

{{- define "guard.containerSettings" -}}
{{- $image := .Values.image -}}
image: {{ printf "%s:%s%s" $image.repository ($image.tag | default .Chart.AppVersion) (and $image.digest (print "@" $image.digest)) | quote }}
imagePullPolicy: {{ $image.pullPolicy }}
terminationMessagePolicy: FallbackToLogsOnError
{{- $env := .Values.extraEnv | default list }}
{{- $named := list }}
{{- range $env }}{{ $named = append $named .name }}{{ end }}
{{- /* The Go runtime does not read the container's limit by itself. */}}
{{- if and ((.Values.resources).limits).memory (not (has "GOMEMLIMIT" $named)) }}
{{- $env = append $env (dict "name" "GOMEMLIMIT" "valueFrom" (dict "resourceFieldRef" (dict "resource" "limits.memory" "divisor" "1"))) }}
{{- end }}
{{- range $key, $value := dict "securityContext" .Values.containerSecurityContext "resources" .Values.resources "env" $env }}
{{- if $value }}
{{ $key }}:
  {{- toYaml $value | nindent 2 }}
{{- end }}
{{- end }}
{{- end -}}

{{- define "guard.kubeconfigArg" -}}
- --kubeconfig=/etc/karmada-guard/karmada/kubeconfig
{{- end -}}

{{- define "guard.kubeconfigMount" -}}
- {name: karmada, mountPath: /etc/karmada-guard/karmada, readOnly: true}
{{- end -}}

{{- define "guard.kubeconfigVolume" -}}
{{- $kubeconfig := .Values.karmada.kubeconfig -}}
- name: karmada
  secret:
    secretName: {{ $kubeconfig.secretName | quote }}
    items:
      - {key: {{ $kubeconfig.key | quote }}, path: kubeconfig}
{{- end -}}

{{- define "guard.egress" -}}
{{- with .Values.networkPolicy.egress -}}
{{ toYaml . }}
{{- else -}}
- ports:
    {{- /* OpenShift's DNS pods listen on 5353. */}}
    {{- range list 53 5353 }}
    - {port: {{ . }}, protocol: UDP}
    - {port: {{ . }}, protocol: TCP}
    {{- end }}
    - port: 443
    - port: 5443
    - port: 6443
    {{- if include "guard.controlPlane" . }}
    {{- /* karmadactl init takes 32443 by default. Karmada's chart and operator can take any NodePort. */}}
    - {port: 30000, endPort: 32767}
    {{- end }}
{{- end -}}
{{- end -}}
