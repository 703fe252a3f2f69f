# For pods on GKE, with a karmada-apiserver that runs elsewhere and calls a reserved address.
karmada:
  kubeconfig:
    secretName: karmada-kubeconfig
priorityClassName: system-cluster-critical
service:
  type: LoadBalancer
  loadBalancerIP: 203.0.113.7
  annotations:
    networking.gke.io/load-balancer-type: Internal
webhook:
  url: 203.0.113.7
