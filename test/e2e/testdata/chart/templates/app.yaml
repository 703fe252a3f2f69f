# The test gives the manifests of ../../app.yaml, less the Namespace.
{{ .Values.manifests }}
