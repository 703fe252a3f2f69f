# One CA for several releases in a namespace. Use it with:
#   certificates: {issuerRef: {name: webhook-ca}}
# Do not point issuerRef at the self-signed issuer: each renewal would then be a change of CA.
apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  name: webhook-selfsigned
spec:
  selfSigned: {}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  name: webhook-ca
spec:
  isCA: true
  commonName: webhook-ca
  secretName: webhook-ca
  duration: 87600h
  renewBefore: 8760h
  privateKey: {algorithm: ECDSA, size: 256, rotationPolicy: Never}
  issuerRef: {name: webhook-selfsigned}
---
apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  name: webhook-ca
spec:
  ca: {secretName: webhook-ca}
