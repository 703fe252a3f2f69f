{{- $controlPlane := include "guard.controlPlane" . -}}
{{- $clientCA := .Values.webhook.clientCA | default dict -}}
apiVersion: apps/v1
kind: Deployment
{{ include "guard.metadata" (list . "") }}
spec:
  replicas: {{ int .Values.replicaCount }}
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
  selector:
    matchLabels:
      {{- include "guard.selector" . | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "guard.podLabels" (list . "webhook") | nindent 8 }}
      {{- with .Values.podAnnotations }}
      annotations:
        {{- toYaml . | nindent 8 }}
      {{- end }}
    spec:
      serviceAccountName: {{ include "guard.serviceAccountName" . | quote }}
      {{- include "guard.podSettings" . | nindent 6 }}
      {{- with .Values.priorityClassName }}
      priorityClassName: {{ quote . }}
      {{- end }}
      {{- if .Values.hostNetwork }}
      hostNetwork: true
      dnsPolicy: ClusterFirstWithHostNet
      {{- end }}
      {{- with .Values.affinity }}
      affinity:
        {{- toYaml . | nindent 8 }}
      {{- end }}
      topologySpreadConstraints:
        {{- with .Values.topologySpreadConstraints }}
        {{- toYaml . | nindent 8 }}
        {{- else }}
        {{- range list "kubernetes.io/hostname" "topology.kubernetes.io/zone" }}
        - topologyKey: {{ . }}
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              {{- include "guard.selector" $ | nindent 14 }}
        {{- end }}
        {{- end }}
      containers:
        - name: guard
          {{- include "guard.containerSettings" . | nindent 10 }}
          args:
            - serve
            - --config=/etc/karmada-guard/config/config.yaml
            - --cert-dir=/etc/karmada-guard/tls
            {{- if $controlPlane }}
            {{- include "guard.kubeconfigArg" . | nindent 12 }}
            {{- end }}
            {{- with include "guard.url" . }}
            - {{ print "--url=" . | quote }}
            {{- else }}
            - --service={{ .Release.Namespace }}/{{ include "guard.fullname" . }}:{{ int .Values.service.port }}
            {{- end }}
            {{- if $clientCA.secretName }}
            - --client-ca-file=/etc/karmada-guard/client-ca/ca.crt
            {{- end }}
            - --webhook-bind-address=:{{ int .Values.webhook.port }}
            - --health-probe-bind-address=:{{ int .Values.healthProbe.port }}
            - --metrics-bind-address={{ ternary (print ":" (int .Values.metrics.port)) "0" .Values.metrics.enabled }}
            - {{ print "--leader-election-namespace=" .Values.leaderElection.namespace | quote }}
            - --log-format={{ .Values.logging.format }}
            - --log-level={{ .Values.logging.level }}
            {{- range .Values.extraArgs }}
            - {{ quote . }}
            {{- end }}
          ports:
            - {name: webhook, containerPort: {{ int .Values.webhook.port }}}
            - {name: health, containerPort: {{ int .Values.healthProbe.port }}}
            {{- if .Values.metrics.enabled }}
            - {name: metrics, containerPort: {{ int .Values.metrics.port }}}
            {{- end }}
          readinessProbe:
            httpGet: {path: /readyz, port: health}
            periodSeconds: 5
          livenessProbe:
            httpGet: {path: /healthz, port: health}
            timeoutSeconds: 5
          {{- /* Whole folders: a kubelet never updates a subPath mount. */}}
          volumeMounts:
            - {name: config, mountPath: /etc/karmada-guard/config, readOnly: true}
            - {name: tls, mountPath: /etc/karmada-guard/tls, readOnly: true}
            {{- if $clientCA.secretName }}
            - {name: client-ca, mountPath: /etc/karmada-guard/client-ca, readOnly: true}
            {{- end }}
            {{- if $controlPlane }}
            {{- include "guard.kubeconfigMount" . | nindent 12 }}
            {{- end }}
      volumes:
        - name: config
          configMap:
            name: {{ include "guard.fullname" . | quote }}
        - name: tls
          secret:
            secretName: {{ include "guard.tlsSecretName" . | quote }}
        {{- if $clientCA.secretName }}
        - name: client-ca
          secret:
            secretName: {{ quote $clientCA.secretName }}
            items:
              - {key: {{ $clientCA.key | default "ca.crt" | quote }}, path: ca.crt}
        {{- end }}
        {{- if $controlPlane }}
        {{- include "guard.kubeconfigVolume" . | nindent 8 }}
        {{- end }}
