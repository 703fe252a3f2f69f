# Stands in for Karmada's Work, with the fields that the guard reads or writes.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: works.work.karmada.io
spec:
  group: work.karmada.io
  scope: Namespaced
  names: {kind: Work, plural: works, shortNames: [wk]}
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources: {status: {}}
      schema:
        openAPIV3Schema:
          type: object
          required: [spec]
          properties:
            spec:
              type: object
              properties:
                suspendDispatching: {type: boolean}
                preserveResourcesOnDeletion: {type: boolean}
                workload:
                  type: object
                  properties:
                    manifests:
                      type: array
                      items: {type: object, x-kubernetes-preserve-unknown-fields: true}
            status: {type: object, x-kubernetes-preserve-unknown-fields: true}
