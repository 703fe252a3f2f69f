# Your organisation's CA, from a Secret in cert-manager's own namespace. Use it with:
#   certificates: {issuerRef: {kind: ClusterIssuer, name: company-ca}}
apiVersion: cert-manager.io/v1
kind: ClusterIssuer
metadata:
  name: company-ca
spec:
  ca: {secretName: company-ca}
