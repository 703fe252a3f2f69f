namespace: shop
commonAnnotations: {argocd.argoproj.io/installation-id: prod}
configMapGenerator: [{name: built, options: {disableNameSuffixHash: true}}]
