{{- $c := .Values.certificates -}}
{{- $fullname := include "guard.fullname" . -}}
{{- if not $c.existingSecret -}}
{{- if not $c.issuerRef -}}
apiVersion: cert-manager.io/v1
kind: Issuer
{{ include "guard.metadata" (list . "-selfsigned") }}
spec:
  selfSigned: {}
---
apiVersion: cert-manager.io/v1
kind: Certificate
{{ include "guard.metadata" (list . "-ca") }}
spec:
  isCA: true
  commonName: {{ $fullname }}-ca
  secretName: {{ $fullname }}-ca
  duration: {{ $c.ca.duration }}
  renewBefore: {{ $c.ca.renewBefore }}
  {{- /* With the same key, a renewed CA still vouches for the current certificate. */}}
  privateKey: {algorithm: ECDSA, size: 256, rotationPolicy: Never}
  issuerRef: {name: {{ $fullname }}-selfsigned}
---
apiVersion: cert-manager.io/v1
kind: Issuer
{{ include "guard.metadata" (list . "-ca") }}
spec:
  ca: {secretName: {{ $fullname }}-ca}
---
{{ end -}}
{{- $host := include "guard.serviceHost" . -}}
{{- with include "guard.url" . }}{{ $host = (urlParse .).hostname }}{{ end -}}
apiVersion: cert-manager.io/v1
kind: Certificate
{{ include "guard.metadata" (list . "") }}
spec:
  secretName: {{ include "guard.tlsSecretName" . }}
  {{- /* Only the name in use: a public issuer would refuse a Service's. */}}
  {{ ternary "ipAddresses" "dnsNames" (regexMatch "^[0-9.]+$|:" $host) }}: [{{ quote $host }}]
  duration: {{ $c.duration }}
  renewBefore: {{ $c.renewBefore }}
  privateKey: {algorithm: ECDSA, size: 256, rotationPolicy: Always}
  usages: [digital signature, server auth]
  issuerRef:
    {{- $c.issuerRef | default (dict "name" (print $fullname "-ca")) | toYaml | nindent 4 }}
{{- end }}
