# Recorded by TestRecordReleases. Do not edit.
apiVersion: v1
items:
- apiVersion: admissionregistration.k8s.io/v1
  kind: MutatingWebhookConfiguration
  metadata:
    annotations:
      admissions.enforcer/disabled: "true"
      karmada-guard.io/config: '{"apiVersion":"karmada-guard.io/v1alpha1","kind":"GuardConfiguration","site":"ControlPlane","namespaces":{"install":["platform*"],"cluster":["fleet-creds"],"discover":true,"ignore":["platform-scratch"],"propagate":["platform-docs"],"labels":{"example.com/owner":"sre"},"deletion":"Deny","protect":["sho*"]},"exclusions":{"action":"Strip","presets":["argocd","flux"],"labels":["ci/*"],"annotations":["example.com/build"],"keep":{"labels":["ci/team"],"annotations":[]},"fixExisting":true,"failurePolicy":"Fail","conflicts":"Deny"},"accurate":{"enabled":false,"user":"system:serviceaccount:accurate:accurate-controller-manager","resources":["configmaps","secrets","roles.rbac.authorization.k8s.io","rolebindings.rbac.authorization.k8s.io"]},"hnc":{"enabled":false,"user":"system:serviceaccount:hnc-system:default","resources":["configmaps","secrets","roles.rbac.authorization.k8s.io","rolebindings.rbac.authorization.k8s.io"]},"notInherited":{"labels":[],"annotations":[]},"protection":{"clusterAPI":"Warn","members":"Deny","bindings":"Warn","objects":[{"resources":["configmaps"],"names":["ledger-*"],"namespaces":["shop"]}]}}'
      karmada-guard.io/config-hash: 47706ed54f49e66f
    labels:
      app.kubernetes.io/name: karmada-guard
    name: karmada-guard
  webhooks:
  - admissionReviewVersions:
    - v1
    clientConfig:
      url: https://karmada-guard.invalid/mutate
    failurePolicy: Ignore
    matchConditions:
    - expression: (object == null || !has(object.metadata.deletionTimestamp)) && (oldObject
        == null || !has(oldObject.metadata.deletionTimestamp))
      name: not-terminating
    - expression: '[has(object.metadata.name) ? object.metadata.name : object.metadata.?generateName.orValue("")
        + "?"].exists(name, (size(name) > 253 || [object.metadata.?labels.orValue({})].exists(labels,
        [(name in ["default","kube-system","kube-public","kube-node-lease"] || name
        in ["platform-scratch"]) ? "" : name.startsWith("karmada-es-") ? "execution"
        : ((name in ["karmada-system"] || size(name) >= 8 && name.substring(0, 8)
        in ["platform"]) || name in ["demo"]) ? "install" : (name in ["karmada-cluster","fleet-creds"]
        || (("karmada.io/system" in labels && labels["karmada.io/system"] == "true")
        && !(("karmada.io/managed" in labels && labels["karmada.io/managed"] == "true"))))
        ? "cluster" : ""].exists(role, role == "" ? "karmada-guard.io/role" in labels
        : !(("app.kubernetes.io/managed-by" in labels && labels[?"karmada-guard.io/role"].orValue("")
        == role && (name in ["platform-docs"] ? !("namespace.karmada.io/skip-auto-propagation"
        in labels) : ("namespace.karmada.io/skip-auto-propagation" in labels && labels["namespace.karmada.io/skip-auto-propagation"]
        == "true")) && ("example.com/owner" in labels && labels["example.com/owner"]
        == "sre")))))))'
      name: has-work-to-do
    matchPolicy: Equivalent
    name: namespace-labels.karmada-guard.io
    namespaceSelector:
      matchExpressions:
      - key: kubernetes.io/metadata.name
        operator: NotIn
        values:
        - kube-system
        - kube-node-lease
    objectSelector: {}
    reinvocationPolicy: IfNeeded
    rules:
    - apiGroups:
      - ""
      apiVersions:
      - v1
      operations:
      - CREATE
      - UPDATE
      resources:
      - namespaces
      - namespaces/status
      - namespaces/finalize
      scope: '*'
    sideEffects: None
    timeoutSeconds: 3
  - admissionReviewVersions:
    - v1
    clientConfig:
      url: https://karmada-guard.invalid/mutate
    failurePolicy: Fail
    matchConditions:
    - expression: (object == null || !has(object.metadata.deletionTimestamp)) && (oldObject
        == null || !has(oldObject.metadata.deletionTimestamp))
      name: not-terminating
    - expression: ((has(object.spec) && type(object.spec) == map && has(object.spec.workload)
        && type(object.spec.workload) == map && has(object.spec.workload.manifests)
        && type(object.spec.workload.manifests) == list && (!(((has(object.spec) &&
        type(object.spec) == map && has(object.spec.suspendDispatching) && object.spec.suspendDispatching
        == true) || (has(object.metadata.labels) && type(object.metadata.labels) ==
        map && ("propagation.karmada.io/instruction" in object.metadata.labels &&
        object.metadata.labels["propagation.karmada.io/instruction"] == "suppressed"))))
        || (has(object.metadata.labels) && type(object.metadata.labels) == map &&
        ("resourcebinding.karmada.io/permanent-id" in object.metadata.labels || "clusterresourcebinding.karmada.io/permanent-id"
        in object.metadata.labels)))) && (size(object.spec.workload.manifests) > 250
        || object.spec.workload.manifests.exists(m, type(m) == map && (has(m.metadata)
        && type(m.metadata) == map && ((has(m.metadata.labels) && type(m.metadata.labels)
        == map && m.metadata.labels.exists(k, ((297 + (size(k) / 10 + 2) * 17) * size(m.metadata.labels)
        * size(object.spec.workload.manifests) > 400000 || ((k in ["argocd.argoproj.io/instance","kustomize.toolkit.fluxcd.io/name","kustomize.toolkit.fluxcd.io/namespace","kustomize.toolkit.fluxcd.io/checksum","helm.toolkit.fluxcd.io/name","helm.toolkit.fluxcd.io/namespace"]
        || size(k) >= 3 && k.substring(0, 3) in ["ci/"]) && !(k in ["ci/team"]) &&
        !((k in ["app.kubernetes.io/created-by","kubernetes.io/metadata.name","kubernetes.io/service-name","endpointslice.kubernetes.io/managed-by"]
        || size(k) >= 11 && k.substring(0, 11) in ["karmada.io/"] || size(k) >= 20
        && k.substring(0, 20) in ["accurate.cybozu.com/"] || size(k) >= 30 && k.substring(0,
        30) in ["kubernetes.io/service-account."] || k.matches("(?s)^(?:.*\\.karmada\\.io/.*|.*hnc\\.x-k8s\\.io/.*)$")))))))
        || (has(m.metadata.annotations) && type(m.metadata.annotations) == map &&
        ("argocd.argoproj.io/tracking-id" in m.metadata.annotations || "argocd.argoproj.io/installation-id"
        in m.metadata.annotations || "example.com/build" in m.metadata.annotations)))))))
      name: has-work-to-do
    matchPolicy: Equivalent
    name: work-exclusions.karmada-guard.io
    namespaceSelector:
      matchExpressions:
      - key: kubernetes.io/metadata.name
        operator: NotIn
        values:
        - kube-system
        - kube-node-lease
    objectSelector: {}
    reinvocationPolicy: IfNeeded
    rules:
    - apiGroups:
      - work.karmada.io
      apiVersions:
      - v1alpha1
      operations:
      - CREATE
      - UPDATE
      resources:
      - works
      scope: '*'
    sideEffects: None
    timeoutSeconds: 3
- apiVersion: admissionregistration.k8s.io/v1
  kind: ValidatingWebhookConfiguration
  metadata:
    annotations:
      admissions.enforcer/disabled: "true"
      karmada-guard.io/certificate-validity: 2026-12-31T20:49:49Z/2027-03-31T21:49:49Z
      karmada-guard.io/config-hash: 47706ed54f49e66f
      karmada-guard.io/discovered: '{"install":["demo"]}'
      karmada-guard.io/lease-namespace: kube-system
    labels:
      app.kubernetes.io/name: karmada-guard
    name: karmada-guard
  webhooks:
  - admissionReviewVersions:
    - v1
    clientConfig:
      url: https://karmada-guard.invalid/validate
    failurePolicy: Fail
    matchConditions:
    - expression: (object == null || !has(object.metadata.deletionTimestamp)) && (oldObject
        == null || !has(oldObject.metadata.deletionTimestamp))
      name: not-terminating
    - expression: '[has(oldObject.metadata.name) ? oldObject.metadata.name : oldObject.metadata.?generateName.orValue("")
        + "?"].exists(name, (size(name) > 253 || [oldObject.metadata.?labels.orValue({})].exists(labels,
        [(name in ["default","kube-system","kube-public","kube-node-lease"] || name
        in ["platform-scratch"]) ? "" : name.startsWith("karmada-es-") ? "execution"
        : ((name in ["karmada-system"] || size(name) >= 8 && name.substring(0, 8)
        in ["platform"]) || name in ["demo"]) ? "install" : (name in ["karmada-cluster","fleet-creds"]
        || (("karmada.io/system" in labels && labels["karmada.io/system"] == "true")
        && !(("karmada.io/managed" in labels && labels["karmada.io/managed"] == "true"))))
        ? "cluster" : ""].exists(role, ((role != "" || (size(name) >= 3 && name.substring(0,
        3) in ["sho"] && !(name in ["default","kube-system","kube-public","kube-node-lease"])
        && !(name in ["platform-scratch"]))) && oldObject.metadata.?annotations[?"karmada-guard.io/allow-deletion"].orValue("")
        != name)))))'
      name: has-work-to-do
    matchPolicy: Equivalent
    name: namespace-deletion.karmada-guard.io
    namespaceSelector:
      matchExpressions:
      - key: kubernetes.io/metadata.name
        operator: NotIn
        values:
        - kube-system
        - kube-node-lease
    objectSelector: {}
    rules:
    - apiGroups:
      - ""
      apiVersions:
      - v1
      operations:
      - DELETE
      resources:
      - namespaces
      scope: '*'
    sideEffects: None
    timeoutSeconds: 3
  - admissionReviewVersions:
    - v1
    clientConfig:
      url: https://karmada-guard.invalid/validate
    failurePolicy: Fail
    matchConditions:
    - expression: (object == null || !has(object.metadata.deletionTimestamp)) && (oldObject
        == null || !has(oldObject.metadata.deletionTimestamp))
      name: not-terminating
    - expression: (oldObject.metadata.name.matches("^[^.]+\\..+\\.karmada\\.io$")
        && oldObject.metadata.?annotations[?"karmada-guard.io/allow-deletion"].orValue("")
        != oldObject.metadata.name)
      name: has-work-to-do
    matchPolicy: Equivalent
    name: crd-deletion.karmada-guard.io
    namespaceSelector:
      matchExpressions:
      - key: kubernetes.io/metadata.name
        operator: NotIn
        values:
        - kube-system
        - kube-node-lease
    objectSelector: {}
    rules:
    - apiGroups:
      - apiextensions.k8s.io
      apiVersions:
      - v1
      operations:
      - DELETE
      resources:
      - customresourcedefinitions
      scope: '*'
    sideEffects: None
    timeoutSeconds: 3
  - admissionReviewVersions:
    - v1
    clientConfig:
      url: https://karmada-guard.invalid/validate
    failurePolicy: Ignore
    matchConditions:
    - expression: (object == null || !has(object.metadata.deletionTimestamp)) && (oldObject
        == null || !has(oldObject.metadata.deletionTimestamp))
      name: not-terminating
    - expression: ((oldObject.metadata.name == "v1alpha1.cluster.karmada.io" && has(oldObject.spec)
        && type(oldObject.spec) == map && has(oldObject.spec.service) && type(oldObject.spec.service)
        == map) && oldObject.metadata.?annotations[?"karmada-guard.io/allow-deletion"].orValue("")
        != oldObject.metadata.name)
      name: has-work-to-do
    matchPolicy: Equivalent
    name: cluster-api-deletion.karmada-guard.io
    namespaceSelector:
      matchExpressions:
      - key: kubernetes.io/metadata.name
        operator: NotIn
        values:
        - kube-system
        - kube-node-lease
    objectSelector: {}
    rules:
    - apiGroups:
      - apiregistration.k8s.io
      apiVersions:
      - v1
      operations:
      - DELETE
      resources:
      - apiservices
      scope: '*'
    sideEffects: None
    timeoutSeconds: 3
  - admissionReviewVersions:
    - v1
    clientConfig:
      url: https://karmada-guard.invalid/validate
    failurePolicy: Ignore
    matchConditions:
    - expression: (object == null || !has(object.metadata.deletionTimestamp)) && (oldObject
        == null || !has(oldObject.metadata.deletionTimestamp))
      name: not-terminating
    - expression: ((has(oldObject.metadata.ownerReferences) && (size(oldObject.metadata.ownerReferences)
        > 1000 || oldObject.metadata.ownerReferences.exists(o, o.kind == "Cluster"
        && o.apiVersion == "cluster.karmada.io/v1alpha1"))) && oldObject.metadata.?annotations[?"karmada-guard.io/allow-deletion"].orValue("")
        != oldObject.metadata.name)
      name: has-work-to-do
    matchPolicy: Equivalent
    name: join-secret-deletion.karmada-guard.io
    namespaceSelector:
      matchExpressions:
      - key: kubernetes.io/metadata.name
        operator: NotIn
        values:
        - kube-system
        - kube-node-lease
    objectSelector: {}
    rules:
    - apiGroups:
      - ""
      apiVersions:
      - v1
      operations:
      - DELETE
      resources:
      - secrets
      scope: '*'
    sideEffects: None
    timeoutSeconds: 3
  - admissionReviewVersions:
    - v1
    clientConfig:
      url: https://karmada-guard.invalid/validate
    failurePolicy: Ignore
    matchConditions:
    - expression: (object == null || !has(object.metadata.deletionTimestamp)) && (oldObject
        == null || !has(oldObject.metadata.deletionTimestamp))
      name: not-terminating
    - expression: ((!((request.?name.orValue("") != "" && (has(request.options) &&
        type(request.options) == map && has(request.options.propagationPolicy)) ==
        (has(request.options) && type(request.options) == map && has(request.options.preconditions))))
        && [oldObject.metadata.?namespace.orValue("")].exists(name, (name.startsWith("karmada-es-")
        && !(name in ["platform-scratch"]))) && !((has(oldObject.spec) && type(oldObject.spec)
        == map && has(oldObject.spec.preserveResourcesOnDeletion) && oldObject.spec.preserveResourcesOnDeletion
        == true)) && (oldObject.metadata.?annotations[?"resourcebinding.karmada.io/name"].orValue("")
        != "" || oldObject.metadata.?annotations[?"clusterresourcebinding.karmada.io/name"].orValue("")
        != "" || (has(oldObject.metadata.ownerReferences) && (size(oldObject.metadata.ownerReferences)
        > 1000 || oldObject.metadata.ownerReferences.exists(o, o.kind == "Namespace"
        && o.apiVersion == "v1"))))) && oldObject.metadata.?annotations[?"karmada-guard.io/allow-deletion"].orValue("")
        != oldObject.metadata.name)
      name: has-work-to-do
    matchPolicy: Equivalent
    name: work-deletion.karmada-guard.io
    namespaceSelector:
      matchExpressions:
      - key: kubernetes.io/metadata.name
        operator: NotIn
        values:
        - kube-system
        - kube-node-lease
    objectSelector: {}
    rules:
    - apiGroups:
      - work.karmada.io
      apiVersions:
      - v1alpha1
      operations:
      - DELETE
      resources:
      - works
      scope: '*'
    sideEffects: None
    timeoutSeconds: 3
  - admissionReviewVersions:
    - v1
    clientConfig:
      url: https://karmada-guard.invalid/validate
    failurePolicy: Fail
    matchConditions:
    - expression: (object == null || !has(object.metadata.deletionTimestamp)) && (oldObject
        == null || !has(oldObject.metadata.deletionTimestamp))
      name: not-terminating
    - expression: ([oldObject.metadata.name].exists(name, (name.startsWith("karmada-es-")
        && !(name in ["platform-scratch"]))) && oldObject.metadata.?annotations[?"karmada-guard.io/allow-deletion"].orValue("")
        != oldObject.metadata.name)
      name: has-work-to-do
    - expression: '!([has(oldObject.metadata.name) ? oldObject.metadata.name : oldObject.metadata.?generateName.orValue("")
        + "?"].exists(name, (size(name) > 253 || [oldObject.metadata.?labels.orValue({})].exists(labels,
        [(name in ["default","kube-system","kube-public","kube-node-lease"] || name
        in ["platform-scratch"]) ? "" : name.startsWith("karmada-es-") ? "execution"
        : ((name in ["karmada-system"] || size(name) >= 8 && name.substring(0, 8)
        in ["platform"]) || name in ["demo"]) ? "install" : (name in ["karmada-cluster","fleet-creds"]
        || (("karmada.io/system" in labels && labels["karmada.io/system"] == "true")
        && !(("karmada.io/managed" in labels && labels["karmada.io/managed"] == "true"))))
        ? "cluster" : ""].exists(role, ((role != "" || (size(name) >= 3 && name.substring(0,
        3) in ["sho"] && !(name in ["default","kube-system","kube-public","kube-node-lease"])
        && !(name in ["platform-scratch"]))) && oldObject.metadata.?annotations[?"karmada-guard.io/allow-deletion"].orValue("")
        != name))))))'
      name: not-taken-by-namespace-deletion
    matchPolicy: Equivalent
    name: held-space.karmada-guard.io
    namespaceSelector:
      matchExpressions:
      - key: kubernetes.io/metadata.name
        operator: NotIn
        values:
        - kube-system
        - kube-node-lease
    objectSelector: {}
    rules:
    - apiGroups:
      - ""
      apiVersions:
      - v1
      operations:
      - DELETE
      resources:
      - namespaces
      scope: '*'
    sideEffects: None
    timeoutSeconds: 3
  - admissionReviewVersions:
    - v1
    clientConfig:
      url: https://karmada-guard.invalid/validate
    failurePolicy: Ignore
    matchConditions:
    - expression: (object == null || !has(object.metadata.deletionTimestamp)) && (oldObject
        == null || !has(oldObject.metadata.deletionTimestamp))
      name: not-terminating
    - expression: (([oldObject.metadata.?namespace.orValue("")].exists(name, (name.startsWith("karmada-es-")
        && !(name in ["platform-scratch"]))) && (!(((has(oldObject.spec) && type(oldObject.spec)
        == map && has(oldObject.spec.suspendDispatching) && oldObject.spec.suspendDispatching
        == true) || (has(oldObject.metadata.labels) && type(oldObject.metadata.labels)
        == map && ("propagation.karmada.io/instruction" in oldObject.metadata.labels
        && oldObject.metadata.labels["propagation.karmada.io/instruction"] == "suppressed"))))
        || (has(oldObject.metadata.labels) && type(oldObject.metadata.labels) == map
        && ("resourcebinding.karmada.io/permanent-id" in oldObject.metadata.labels
        || "clusterresourcebinding.karmada.io/permanent-id" in oldObject.metadata.labels))))
        && oldObject.metadata.?annotations[?"karmada-guard.io/allow-deletion"].orValue("")
        != oldObject.metadata.name)
      name: has-work-to-do
    - expression: '!(((!((request.?name.orValue("") != "" && (has(request.options)
        && type(request.options) == map && has(request.options.propagationPolicy))
        == (has(request.options) && type(request.options) == map && has(request.options.preconditions))))
        && [oldObject.metadata.?namespace.orValue("")].exists(name, (name.startsWith("karmada-es-")
        && !(name in ["platform-scratch"]))) && !((has(oldObject.spec) && type(oldObject.spec)
        == map && has(oldObject.spec.preserveResourcesOnDeletion) && oldObject.spec.preserveResourcesOnDeletion
        == true)) && (oldObject.metadata.?annotations[?"resourcebinding.karmada.io/name"].orValue("")
        != "" || oldObject.metadata.?annotations[?"clusterresourcebinding.karmada.io/name"].orValue("")
        != "" || (has(oldObject.metadata.ownerReferences) && (size(oldObject.metadata.ownerReferences)
        > 1000 || oldObject.metadata.ownerReferences.exists(o, o.kind == "Namespace"
        && o.apiVersion == "v1"))))) && oldObject.metadata.?annotations[?"karmada-guard.io/allow-deletion"].orValue("")
        != oldObject.metadata.name))'
      name: not-taken-by-work-deletion
    matchPolicy: Equivalent
    name: held-works.karmada-guard.io
    namespaceSelector:
      matchExpressions:
      - key: kubernetes.io/metadata.name
        operator: NotIn
        values:
        - kube-system
        - kube-node-lease
    objectSelector: {}
    rules:
    - apiGroups:
      - work.karmada.io
      apiVersions:
      - v1alpha1
      operations:
      - DELETE
      resources:
      - works
      scope: '*'
    sideEffects: None
    timeoutSeconds: 3
  - admissionReviewVersions:
    - v1
    clientConfig:
      url: https://karmada-guard.invalid/validate
    failurePolicy: Ignore
    matchConditions:
    - expression: (object == null || !has(object.metadata.deletionTimestamp)) && (oldObject
        == null || !has(oldObject.metadata.deletionTimestamp))
      name: not-terminating
    - expression: (oldObject.?spec.?clusters.orValue([]) != object.?spec.?clusters.orValue([])
        && [oldObject.?spec.?clusters.orValue([]).map(c, c.name)].exists(before, [object.?spec.?clusters.orValue([]).map(c,
        c.name)].exists(kept, (before != kept && (size(before) * (size(kept) + 0)
        > 250000 || before.exists(name, !(name in kept)))))))
      name: has-work-to-do
    - expression: '!((oldObject.?spec.?clusters.orValue([]) != object.?spec.?clusters.orValue([])
        && [oldObject.?spec.?clusters.orValue([]).map(c, c.name)].exists(before, [object.?spec.?clusters.orValue([]).map(c,
        c.name)].exists(kept, (before != kept && (size(before) * (size(kept) + 2)
        > 250000 || before.exists(name, (name in ["edge","member1"] && !(name in kept)))))))))'
      name: not-taken-by-held-bindings-known
    matchPolicy: Equivalent
    name: held-bindings.karmada-guard.io
    namespaceSelector:
      matchExpressions:
      - key: kubernetes.io/metadata.name
        operator: NotIn
        values:
        - kube-system
        - kube-node-lease
    objectSelector: {}
    rules:
    - apiGroups:
      - work.karmada.io
      apiVersions:
      - v1alpha2
      operations:
      - UPDATE
      resources:
      - resourcebindings
      scope: '*'
    - apiGroups:
      - work.karmada.io
      apiVersions:
      - v1alpha2
      operations:
      - UPDATE
      resources:
      - clusterresourcebindings
      scope: '*'
    sideEffects: None
    timeoutSeconds: 3
  - admissionReviewVersions:
    - v1
    clientConfig:
      url: https://karmada-guard.invalid/validate
    failurePolicy: Fail
    matchConditions:
    - expression: (object == null || !has(object.metadata.deletionTimestamp)) && (oldObject
        == null || !has(oldObject.metadata.deletionTimestamp))
      name: not-terminating
    - expression: (oldObject.?spec.?clusters.orValue([]) != object.?spec.?clusters.orValue([])
        && [oldObject.?spec.?clusters.orValue([]).map(c, c.name)].exists(before, [object.?spec.?clusters.orValue([]).map(c,
        c.name)].exists(kept, (before != kept && (size(before) * (size(kept) + 2)
        > 250000 || before.exists(name, (name in ["edge","member1"] && !(name in kept))))))))
      name: has-work-to-do
    matchPolicy: Equivalent
    name: held-bindings-known.karmada-guard.io
    namespaceSelector:
      matchExpressions:
      - key: kubernetes.io/metadata.name
        operator: NotIn
        values:
        - kube-system
        - kube-node-lease
    objectSelector: {}
    rules:
    - apiGroups:
      - work.karmada.io
      apiVersions:
      - v1alpha2
      operations:
      - UPDATE
      resources:
      - resourcebindings
      scope: '*'
    - apiGroups:
      - work.karmada.io
      apiVersions:
      - v1alpha2
      operations:
      - UPDATE
      resources:
      - clusterresourcebindings
      scope: '*'
    sideEffects: None
    timeoutSeconds: 3
  - admissionReviewVersions:
    - v1
    clientConfig:
      url: https://karmada-guard.invalid/validate
    failurePolicy: Ignore
    matchConditions:
    - expression: (object == null || !has(object.metadata.deletionTimestamp)) && (oldObject
        == null || !has(oldObject.metadata.deletionTimestamp))
      name: not-terminating
    - expression: ((!(((request.?name.orValue("") != "" && (has(request.options) &&
        type(request.options) == map && has(request.options.propagationPolicy)) ==
        (has(request.options) && type(request.options) == map && has(request.options.preconditions)))
        && (has(request.options) && type(request.options) == map && has(request.options.preconditions))))
        && size(oldObject.metadata.?ownerReferences.orValue([])) > 0 && !(oldObject.?spec.?preserveResourcesOnDeletion.orValue(false))
        && (oldObject.metadata.?labels[?"propagationpolicy.karmada.io/permanent-id"].orValue("")
        != "" || oldObject.metadata.?labels[?"clusterpropagationpolicy.karmada.io/permanent-id"].orValue("")
        != "" || size(oldObject.?spec.?requiredBy.orValue([])) > 0) && (size(oldObject.?spec.?clusters.orValue([]))
        > 0 || size(oldObject.?spec.?requiredBy.orValue([])) > 0 || size(oldObject.?spec.?gracefulEvictionTasks.orValue([]))
        > 0)) && oldObject.metadata.?annotations[?"karmada-guard.io/allow-deletion"].orValue("")
        != oldObject.metadata.name)
      name: has-work-to-do
    matchPolicy: Equivalent
    name: binding-deletion.karmada-guard.io
    namespaceSelector:
      matchExpressions:
      - key: kubernetes.io/metadata.name
        operator: NotIn
        values:
        - kube-system
        - kube-node-lease
    objectSelector: {}
    rules:
    - apiGroups:
      - work.karmada.io
      apiVersions:
      - v1alpha2
      operations:
      - DELETE
      resources:
      - resourcebindings
      scope: '*'
    - apiGroups:
      - work.karmada.io
      apiVersions:
      - v1alpha2
      operations:
      - DELETE
      resources:
      - clusterresourcebindings
      scope: '*'
    sideEffects: None
    timeoutSeconds: 3
  - admissionReviewVersions:
    - v1
    clientConfig:
      url: https://karmada-guard.invalid/validate
    failurePolicy: Ignore
    matchConditions:
    - expression: (object == null || !has(object.metadata.deletionTimestamp)) && (oldObject
        == null || !has(oldObject.metadata.deletionTimestamp))
      name: not-terminating
    - expression: ((size(object.?spec.?clusters.orValue([])) == 0 || ([object.?spec.?resource.?name.orValue("")].exists(name,
        (size(name) >= 3 && name.substring(0, 3) in ["sho"] && !(name in ["default","kube-system","kube-public","kube-node-lease"])
        && !(name in ["platform-scratch"]))) && object.?spec.?resource.?kind.orValue("")
        == "Namespace" && object.?spec.?resource.?apiVersion.orValue("") == "v1"))
        && (oldObject.?spec.?clusters.orValue([]) != object.?spec.?clusters.orValue([])
        && [oldObject.?spec.?clusters.orValue([]).map(c, c.name)].exists(before, [object.?spec.?clusters.orValue([]).map(c,
        c.name) + object.?spec.?gracefulEvictionTasks.orValue([]).map(t, t.fromCluster)].exists(kept,
        (before != kept && (size(before) * (size(kept) + 0) > 250000 || before.exists(name,
        !(name in kept))))))) && !(((object.?spec.?replicaRequirements.hasValue()
        || size(object.?spec.?components.orValue([])) > 0) && object.?spec.?replicas.orValue(0)
        == 0 && object.?spec.?components.orValue([]).all(c, c.?replicas.orValue(0)
        == 0) && oldObject.?spec.?clusters.orValue([]).exists(c, c.?replicas.orValue(0)
        > 0))) && !(object.?spec.?preserveResourcesOnDeletion.orValue(false)) && object.metadata.?annotations[?"karmada-guard.io/allow-deletion"].orValue("")
        != object.metadata.?name.orValue("?"))
      name: has-work-to-do
    - expression: '!((oldObject.?spec.?clusters.orValue([]) != object.?spec.?clusters.orValue([])
        && [oldObject.?spec.?clusters.orValue([]).map(c, c.name)].exists(before, [object.?spec.?clusters.orValue([]).map(c,
        c.name)].exists(kept, (before != kept && (size(before) * (size(kept) + 2)
        > 250000 || before.exists(name, (name in ["edge","member1"] && !(name in kept)))))))))'
      name: not-taken-by-held-bindings-known
    - expression: '!((oldObject.?spec.?clusters.orValue([]) != object.?spec.?clusters.orValue([])
        && [oldObject.?spec.?clusters.orValue([]).map(c, c.name)].exists(before, [object.?spec.?clusters.orValue([]).map(c,
        c.name)].exists(kept, (before != kept && (size(before) * (size(kept) + 0)
        > 250000 || before.exists(name, !(name in kept))))))))'
      name: not-taken-by-held-bindings
    matchPolicy: Equivalent
    name: binding-placement.karmada-guard.io
    namespaceSelector:
      matchExpressions:
      - key: kubernetes.io/metadata.name
        operator: NotIn
        values:
        - kube-system
        - kube-node-lease
    objectSelector: {}
    rules:
    - apiGroups:
      - work.karmada.io
      apiVersions:
      - v1alpha2
      operations:
      - UPDATE
      resources:
      - resourcebindings
      scope: '*'
    - apiGroups:
      - work.karmada.io
      apiVersions:
      - v1alpha2
      operations:
      - UPDATE
      resources:
      - clusterresourcebindings
      scope: '*'
    sideEffects: None
    timeoutSeconds: 3
  - admissionReviewVersions:
    - v1
    clientConfig:
      url: https://karmada-guard.invalid/validate
    failurePolicy: Ignore
    matchConditions:
    - expression: (object == null || !has(object.metadata.deletionTimestamp)) && (oldObject
        == null || !has(oldObject.metadata.deletionTimestamp))
      name: not-terminating
    - expression: (((size(object.?spec.?placement.?clusterAffinity.?clusterNames.orValue([]))
        > 0 && (oldObject == null || object.?spec.?placement.?clusterAffinity.?clusterNames.orValue([])
        != oldObject.?spec.?placement.?clusterAffinity.?clusterNames.orValue([])))
        || (size(object.?spec.?placement.?clusterAffinities.orValue([])) > 0 && (oldObject
        == null || object.?spec.?placement.?clusterAffinities.orValue([]) != oldObject.?spec.?placement.?clusterAffinities.orValue([]))))
        && object.metadata.?annotations[?"karmada-guard.io/allow-deletion"].orValue("")
        != object.metadata.?name.orValue("?"))
      name: has-work-to-do
    matchPolicy: Equivalent
    name: policy-placement.karmada-guard.io
    namespaceSelector:
      matchExpressions:
      - key: kubernetes.io/metadata.name
        operator: NotIn
        values:
        - kube-system
        - kube-node-lease
    objectSelector: {}
    rules:
    - apiGroups:
      - policy.karmada.io
      apiVersions:
      - v1alpha1
      operations:
      - CREATE
      - UPDATE
      resources:
      - propagationpolicies
      scope: '*'
    - apiGroups:
      - policy.karmada.io
      apiVersions:
      - v1alpha1
      operations:
      - CREATE
      - UPDATE
      resources:
      - clusterpropagationpolicies
      scope: '*'
    sideEffects: None
    timeoutSeconds: 3
  - admissionReviewVersions:
    - v1
    clientConfig:
      url: https://karmada-guard.invalid/validate
    failurePolicy: Fail
    matchConditions:
    - expression: (object == null || !has(object.metadata.deletionTimestamp)) && (oldObject
        == null || !has(oldObject.metadata.deletionTimestamp))
      name: not-terminating
    - expression: (oldObject.metadata.?namespace.orValue("") == "" && ((request.resource.group
        + "/" + request.resource.resource in ["/configmaps"] && [oldObject.metadata.name].exists(name,
        size(name) >= 7 && name.substring(0, 7) in ["ledger-"]) && [oldObject.metadata.?namespace.orValue("")].exists(name,
        (name != "" && name in ["shop"]))) && !((size(oldObject.metadata.?ownerReferences.orValue([]))
        > 0 && ((request.?name.orValue("") != "" && (has(request.options) && type(request.options)
        == map && has(request.options.propagationPolicy)) == (has(request.options)
        && type(request.options) == map && has(request.options.preconditions))) &&
        (has(request.options) && type(request.options) == map && has(request.options.preconditions)))))
        && oldObject.metadata.?annotations[?"karmada-guard.io/allow-deletion"].orValue("")
        != oldObject.metadata.name))
      name: has-work-to-do
    matchPolicy: Equivalent
    name: object-deletion.karmada-guard.io
    namespaceSelector:
      matchExpressions:
      - key: kubernetes.io/metadata.name
        operator: NotIn
        values:
        - kube-system
        - kube-node-lease
    objectSelector: {}
    rules:
    - apiGroups:
      - ""
      apiVersions:
      - '*'
      operations:
      - DELETE
      resources:
      - configmaps
      scope: '*'
    sideEffects: None
    timeoutSeconds: 3
  - admissionReviewVersions:
    - v1
    clientConfig:
      url: https://karmada-guard.invalid/validate
    failurePolicy: Ignore
    matchConditions:
    - expression: (object == null || !has(object.metadata.deletionTimestamp)) && (oldObject
        == null || !has(oldObject.metadata.deletionTimestamp))
      name: not-terminating
    - expression: (oldObject.metadata.?namespace.orValue("") != "" && ((request.resource.group
        + "/" + request.resource.resource in ["/configmaps"] && [oldObject.metadata.name].exists(name,
        size(name) >= 7 && name.substring(0, 7) in ["ledger-"]) && [oldObject.metadata.?namespace.orValue("")].exists(name,
        (name != "" && name in ["shop"]))) && !((size(oldObject.metadata.?ownerReferences.orValue([]))
        > 0 && ((request.?name.orValue("") != "" && (has(request.options) && type(request.options)
        == map && has(request.options.propagationPolicy)) == (has(request.options)
        && type(request.options) == map && has(request.options.preconditions))) &&
        (has(request.options) && type(request.options) == map && has(request.options.preconditions)))))
        && oldObject.metadata.?annotations[?"karmada-guard.io/allow-deletion"].orValue("")
        != oldObject.metadata.name))
      name: has-work-to-do
    - expression: '!((oldObject.metadata.?namespace.orValue("") == "" && ((request.resource.group
        + "/" + request.resource.resource in ["/configmaps"] && [oldObject.metadata.name].exists(name,
        size(name) >= 7 && name.substring(0, 7) in ["ledger-"]) && [oldObject.metadata.?namespace.orValue("")].exists(name,
        (name != "" && name in ["shop"]))) && !((size(oldObject.metadata.?ownerReferences.orValue([]))
        > 0 && ((request.?name.orValue("") != "" && (has(request.options) && type(request.options)
        == map && has(request.options.propagationPolicy)) == (has(request.options)
        && type(request.options) == map && has(request.options.preconditions))) &&
        (has(request.options) && type(request.options) == map && has(request.options.preconditions)))))
        && oldObject.metadata.?annotations[?"karmada-guard.io/allow-deletion"].orValue("")
        != oldObject.metadata.name)))'
      name: not-taken-by-object-deletion
    matchPolicy: Equivalent
    name: object-deletion-namespaced.karmada-guard.io
    namespaceSelector:
      matchExpressions:
      - key: kubernetes.io/metadata.name
        operator: NotIn
        values:
        - kube-system
        - kube-node-lease
    objectSelector: {}
    rules:
    - apiGroups:
      - ""
      apiVersions:
      - '*'
      operations:
      - DELETE
      resources:
      - configmaps
      scope: '*'
    sideEffects: None
    timeoutSeconds: 3
  - admissionReviewVersions:
    - v1
    clientConfig:
      url: https://karmada-guard.invalid/validate
    failurePolicy: Fail
    matchConditions:
    - expression: (object == null || !has(object.metadata.deletionTimestamp)) && (oldObject
        == null || !has(oldObject.metadata.deletionTimestamp))
      name: not-terminating
    - expression: '[has(object.metadata.name) ? object.metadata.name : object.metadata.?generateName.orValue("")
        + "?"].exists(name, (size(name) > 253 || [object.metadata.?labels.orValue({})].exists(labels,
        [(name in ["default","kube-system","kube-public","kube-node-lease"] || name
        in ["platform-scratch"]) ? "" : name.startsWith("karmada-es-") ? "execution"
        : ((name in ["karmada-system"] || size(name) >= 8 && name.substring(0, 8)
        in ["platform"]) || name in ["demo"]) ? "install" : (name in ["karmada-cluster","fleet-creds"]
        || (("karmada.io/system" in labels && labels["karmada.io/system"] == "true")
        && !(("karmada.io/managed" in labels && labels["karmada.io/managed"] == "true"))))
        ? "cluster" : ""].exists(role, (role != "" && role != "execution" && !(name
        in ["karmada-system","karmada-cluster"]) && !(("app.kubernetes.io/managed-by"
        in labels && labels[?"karmada-guard.io/role"].orValue("") == role && (name
        in ["platform-docs"] ? !("namespace.karmada.io/skip-auto-propagation" in labels)
        : ("namespace.karmada.io/skip-auto-propagation" in labels && labels["namespace.karmada.io/skip-auto-propagation"]
        == "true")) && ("example.com/owner" in labels && labels["example.com/owner"]
        == "sre"))))))))'
      name: has-work-to-do
    matchPolicy: Equivalent
    name: namespace-labels.karmada-guard.io
    namespaceSelector:
      matchExpressions:
      - key: kubernetes.io/metadata.name
        operator: NotIn
        values:
        - kube-system
        - kube-node-lease
    objectSelector: {}
    rules:
    - apiGroups:
      - ""
      apiVersions:
      - v1
      operations:
      - CREATE
      - UPDATE
      resources:
      - namespaces
      - namespaces/status
      - namespaces/finalize
      scope: '*'
    sideEffects: None
    timeoutSeconds: 3
  - admissionReviewVersions:
    - v1
    clientConfig:
      url: https://karmada-guard.invalid/validate
    failurePolicy: Fail
    matchConditions:
    - expression: (object == null || !has(object.metadata.deletionTimestamp)) && (oldObject
        == null || !has(oldObject.metadata.deletionTimestamp))
      name: not-terminating
    - expression: (((has(object.spec) && type(object.spec) == map && has(object.spec.workload)
        && type(object.spec.workload) == map && has(object.spec.workload.manifests)
        && type(object.spec.workload.manifests) == list && (!(((has(object.spec) &&
        type(object.spec) == map && has(object.spec.suspendDispatching) && object.spec.suspendDispatching
        == true) || (has(object.metadata.labels) && type(object.metadata.labels) ==
        map && ("propagation.karmada.io/instruction" in object.metadata.labels &&
        object.metadata.labels["propagation.karmada.io/instruction"] == "suppressed"))))
        || (has(object.metadata.labels) && type(object.metadata.labels) == map &&
        ("resourcebinding.karmada.io/permanent-id" in object.metadata.labels || "clusterresourcebinding.karmada.io/permanent-id"
        in object.metadata.labels)))) && !(size(object.spec.workload.manifests) >
        2000) && object.spec.workload.manifests.exists(m, type(m) == map && ((has(m.kind)
        && m.kind == "Secret" && has(m.metadata) && type(m.metadata) == map) && (has(m.metadata.labels)
        && type(m.metadata.labels) == map && ("karmada.io/system" in m.metadata.labels
        && m.metadata.labels["karmada.io/system"] == "true"))))) && !((oldObject !=
        null && (has(oldObject.spec) && type(oldObject.spec) == map && has(oldObject.spec.workload)
        && type(oldObject.spec.workload) == map && has(oldObject.spec.workload.manifests)
        && type(oldObject.spec.workload.manifests) == list && (!(((has(oldObject.spec)
        && type(oldObject.spec) == map && has(oldObject.spec.suspendDispatching) &&
        oldObject.spec.suspendDispatching == true) || (has(oldObject.metadata.labels)
        && type(oldObject.metadata.labels) == map && ("propagation.karmada.io/instruction"
        in oldObject.metadata.labels && oldObject.metadata.labels["propagation.karmada.io/instruction"]
        == "suppressed")))) || (has(oldObject.metadata.labels) && type(oldObject.metadata.labels)
        == map && ("resourcebinding.karmada.io/permanent-id" in oldObject.metadata.labels
        || "clusterresourcebinding.karmada.io/permanent-id" in oldObject.metadata.labels))))
        && oldObject.spec.workload.manifests == object.spec.workload.manifests)))
      name: has-work-to-do
    matchPolicy: Equivalent
    name: join-credentials.karmada-guard.io
    namespaceSelector:
      matchExpressions:
      - key: kubernetes.io/metadata.name
        operator: NotIn
        values:
        - kube-system
        - kube-node-lease
    objectSelector: {}
    rules:
    - apiGroups:
      - work.karmada.io
      apiVersions:
      - v1alpha1
      operations:
      - CREATE
      - UPDATE
      resources:
      - works
      scope: '*'
    sideEffects: None
    timeoutSeconds: 3
  - admissionReviewVersions:
    - v1
    clientConfig:
      url: https://karmada-guard.invalid/validate
    failurePolicy: Ignore
    matchConditions:
    - expression: (object == null || !has(object.metadata.deletionTimestamp)) && (oldObject
        == null || !has(oldObject.metadata.deletionTimestamp))
      name: not-terminating
    - expression: (((has(object.spec) && type(object.spec) == map && has(object.spec.workload)
        && type(object.spec.workload) == map && has(object.spec.workload.manifests)
        && type(object.spec.workload.manifests) == list && (!(((has(object.spec) &&
        type(object.spec) == map && has(object.spec.suspendDispatching) && object.spec.suspendDispatching
        == true) || (has(object.metadata.labels) && type(object.metadata.labels) ==
        map && ("propagation.karmada.io/instruction" in object.metadata.labels &&
        object.metadata.labels["propagation.karmada.io/instruction"] == "suppressed"))))
        || (has(object.metadata.labels) && type(object.metadata.labels) == map &&
        ("resourcebinding.karmada.io/permanent-id" in object.metadata.labels || "clusterresourcebinding.karmada.io/permanent-id"
        in object.metadata.labels)))) && (size(object.spec.workload.manifests) > 250
        || object.spec.workload.manifests.exists(m, type(m) == map && ((has(m.kind)
        && m.kind == "Secret" && has(m.metadata) && type(m.metadata) == map) && has(m.metadata.namespace)
        && !((has(m.metadata.labels) && type(m.metadata.labels) == map && ("karmada.io/system"
        in m.metadata.labels && m.metadata.labels["karmada.io/system"] == "true")))
        && [m.metadata.namespace].exists(name, (type(name) == string && (size(name)
        > 63 || size(object.spec.workload.manifests) > 10 || name in ["fleet-creds"])))))))
        && !((oldObject != null && (has(oldObject.spec) && type(oldObject.spec) ==
        map && has(oldObject.spec.workload) && type(oldObject.spec.workload) == map
        && has(oldObject.spec.workload.manifests) && type(oldObject.spec.workload.manifests)
        == list && (!(((has(oldObject.spec) && type(oldObject.spec) == map && has(oldObject.spec.suspendDispatching)
        && oldObject.spec.suspendDispatching == true) || (has(oldObject.metadata.labels)
        && type(oldObject.metadata.labels) == map && ("propagation.karmada.io/instruction"
        in oldObject.metadata.labels && oldObject.metadata.labels["propagation.karmada.io/instruction"]
        == "suppressed")))) || (has(oldObject.metadata.labels) && type(oldObject.metadata.labels)
        == map && ("resourcebinding.karmada.io/permanent-id" in oldObject.metadata.labels
        || "clusterresourcebinding.karmada.io/permanent-id" in oldObject.metadata.labels))))
        && oldObject.spec.workload.manifests == object.spec.workload.manifests)))
      name: has-work-to-do
    - expression: '!((((has(object.spec) && type(object.spec) == map && has(object.spec.workload)
        && type(object.spec.workload) == map && has(object.spec.workload.manifests)
        && type(object.spec.workload.manifests) == list && (!(((has(object.spec) &&
        type(object.spec) == map && has(object.spec.suspendDispatching) && object.spec.suspendDispatching
        == true) || (has(object.metadata.labels) && type(object.metadata.labels) ==
        map && ("propagation.karmada.io/instruction" in object.metadata.labels &&
        object.metadata.labels["propagation.karmada.io/instruction"] == "suppressed"))))
        || (has(object.metadata.labels) && type(object.metadata.labels) == map &&
        ("resourcebinding.karmada.io/permanent-id" in object.metadata.labels || "clusterresourcebinding.karmada.io/permanent-id"
        in object.metadata.labels)))) && !(size(object.spec.workload.manifests) >
        2000) && object.spec.workload.manifests.exists(m, type(m) == map && ((has(m.kind)
        && m.kind == "Secret" && has(m.metadata) && type(m.metadata) == map) && (has(m.metadata.labels)
        && type(m.metadata.labels) == map && ("karmada.io/system" in m.metadata.labels
        && m.metadata.labels["karmada.io/system"] == "true"))))) && !((oldObject !=
        null && (has(oldObject.spec) && type(oldObject.spec) == map && has(oldObject.spec.workload)
        && type(oldObject.spec.workload) == map && has(oldObject.spec.workload.manifests)
        && type(oldObject.spec.workload.manifests) == list && (!(((has(oldObject.spec)
        && type(oldObject.spec) == map && has(oldObject.spec.suspendDispatching) &&
        oldObject.spec.suspendDispatching == true) || (has(oldObject.metadata.labels)
        && type(oldObject.metadata.labels) == map && ("propagation.karmada.io/instruction"
        in oldObject.metadata.labels && oldObject.metadata.labels["propagation.karmada.io/instruction"]
        == "suppressed")))) || (has(oldObject.metadata.labels) && type(oldObject.metadata.labels)
        == map && ("resourcebinding.karmada.io/permanent-id" in oldObject.metadata.labels
        || "clusterresourcebinding.karmada.io/permanent-id" in oldObject.metadata.labels))))
        && oldObject.spec.workload.manifests == object.spec.workload.manifests))))'
      name: not-taken-by-join-credentials
    - expression: '!(((has(object.spec) && type(object.spec) == map && has(object.spec.workload)
        && type(object.spec.workload) == map && has(object.spec.workload.manifests)
        && type(object.spec.workload.manifests) == list && (!(((has(object.spec) &&
        type(object.spec) == map && has(object.spec.suspendDispatching) && object.spec.suspendDispatching
        == true) || (has(object.metadata.labels) && type(object.metadata.labels) ==
        map && ("propagation.karmada.io/instruction" in object.metadata.labels &&
        object.metadata.labels["propagation.karmada.io/instruction"] == "suppressed"))))
        || (has(object.metadata.labels) && type(object.metadata.labels) == map &&
        ("resourcebinding.karmada.io/permanent-id" in object.metadata.labels || "clusterresourcebinding.karmada.io/permanent-id"
        in object.metadata.labels)))) && (size(object.spec.workload.manifests) > 250
        || object.spec.workload.manifests.exists(m, type(m) == map && (has(m.metadata)
        && type(m.metadata) == map && ((has(m.metadata.labels) && type(m.metadata.labels)
        == map && m.metadata.labels.exists(k, ((297 + (size(k) / 10 + 2) * 17) * size(m.metadata.labels)
        * size(object.spec.workload.manifests) > 400000 || ((k in ["argocd.argoproj.io/instance","kustomize.toolkit.fluxcd.io/name","kustomize.toolkit.fluxcd.io/namespace","kustomize.toolkit.fluxcd.io/checksum","helm.toolkit.fluxcd.io/name","helm.toolkit.fluxcd.io/namespace"]
        || size(k) >= 3 && k.substring(0, 3) in ["ci/"]) && !(k in ["ci/team"]) &&
        !((k in ["app.kubernetes.io/created-by","kubernetes.io/metadata.name","kubernetes.io/service-name","endpointslice.kubernetes.io/managed-by"]
        || size(k) >= 11 && k.substring(0, 11) in ["karmada.io/"] || size(k) >= 20
        && k.substring(0, 20) in ["accurate.cybozu.com/"] || size(k) >= 30 && k.substring(0,
        30) in ["kubernetes.io/service-account."] || k.matches("(?s)^(?:.*\\.karmada\\.io/.*|.*hnc\\.x-k8s\\.io/.*)$")))))))
        || (has(m.metadata.annotations) && type(m.metadata.annotations) == map &&
        ("argocd.argoproj.io/tracking-id" in m.metadata.annotations || "argocd.argoproj.io/installation-id"
        in m.metadata.annotations || "example.com/build" in m.metadata.annotations))))))))'
      name: not-taken-by-work-exclusions
    matchPolicy: Equivalent
    name: unlabelled-join-credentials.karmada-guard.io
    namespaceSelector:
      matchExpressions:
      - key: kubernetes.io/metadata.name
        operator: NotIn
        values:
        - kube-system
        - kube-node-lease
    objectSelector: {}
    rules:
    - apiGroups:
      - work.karmada.io
      apiVersions:
      - v1alpha1
      operations:
      - CREATE
      - UPDATE
      resources:
      - works
      scope: '*'
    sideEffects: None
    timeoutSeconds: 3
  - admissionReviewVersions:
    - v1
    clientConfig:
      url: https://karmada-guard.invalid/validate
    failurePolicy: Fail
    matchConditions:
    - expression: (object == null || !has(object.metadata.deletionTimestamp)) && (oldObject
        == null || !has(oldObject.metadata.deletionTimestamp))
      name: not-terminating
    - expression: ((has(object.spec) && type(object.spec) == map && has(object.spec.workload)
        && type(object.spec.workload) == map && has(object.spec.workload.manifests)
        && type(object.spec.workload.manifests) == list && (!(((has(object.spec) &&
        type(object.spec) == map && has(object.spec.suspendDispatching) && object.spec.suspendDispatching
        == true) || (has(object.metadata.labels) && type(object.metadata.labels) ==
        map && ("propagation.karmada.io/instruction" in object.metadata.labels &&
        object.metadata.labels["propagation.karmada.io/instruction"] == "suppressed"))))
        || (has(object.metadata.labels) && type(object.metadata.labels) == map &&
        ("resourcebinding.karmada.io/permanent-id" in object.metadata.labels || "clusterresourcebinding.karmada.io/permanent-id"
        in object.metadata.labels)))) && (size(object.spec.workload.manifests) > 250
        || object.spec.workload.manifests.exists(m, type(m) == map && (has(m.metadata)
        && type(m.metadata) == map && ((has(m.metadata.labels) && type(m.metadata.labels)
        == map && m.metadata.labels.exists(k, ((297 + (size(k) / 10 + 2) * 17) * size(m.metadata.labels)
        * size(object.spec.workload.manifests) > 400000 || ((k in ["argocd.argoproj.io/instance","kustomize.toolkit.fluxcd.io/name","kustomize.toolkit.fluxcd.io/namespace","kustomize.toolkit.fluxcd.io/checksum","helm.toolkit.fluxcd.io/name","helm.toolkit.fluxcd.io/namespace"]
        || size(k) >= 3 && k.substring(0, 3) in ["ci/"]) && !(k in ["ci/team"]) &&
        !((k in ["app.kubernetes.io/created-by","kubernetes.io/metadata.name","kubernetes.io/service-name","endpointslice.kubernetes.io/managed-by"]
        || size(k) >= 11 && k.substring(0, 11) in ["karmada.io/"] || size(k) >= 20
        && k.substring(0, 20) in ["accurate.cybozu.com/"] || size(k) >= 30 && k.substring(0,
        30) in ["kubernetes.io/service-account."] || k.matches("(?s)^(?:.*\\.karmada\\.io/.*|.*hnc\\.x-k8s\\.io/.*)$")))))))
        || (has(m.metadata.annotations) && type(m.metadata.annotations) == map &&
        ("argocd.argoproj.io/tracking-id" in m.metadata.annotations || "argocd.argoproj.io/installation-id"
        in m.metadata.annotations || "example.com/build" in m.metadata.annotations)))))))
      name: has-work-to-do
    - expression: '!((((has(object.spec) && type(object.spec) == map && has(object.spec.workload)
        && type(object.spec.workload) == map && has(object.spec.workload.manifests)
        && type(object.spec.workload.manifests) == list && (!(((has(object.spec) &&
        type(object.spec) == map && has(object.spec.suspendDispatching) && object.spec.suspendDispatching
        == true) || (has(object.metadata.labels) && type(object.metadata.labels) ==
        map && ("propagation.karmada.io/instruction" in object.metadata.labels &&
        object.metadata.labels["propagation.karmada.io/instruction"] == "suppressed"))))
        || (has(object.metadata.labels) && type(object.metadata.labels) == map &&
        ("resourcebinding.karmada.io/permanent-id" in object.metadata.labels || "clusterresourcebinding.karmada.io/permanent-id"
        in object.metadata.labels)))) && !(size(object.spec.workload.manifests) >
        2000) && object.spec.workload.manifests.exists(m, type(m) == map && ((has(m.kind)
        && m.kind == "Secret" && has(m.metadata) && type(m.metadata) == map) && (has(m.metadata.labels)
        && type(m.metadata.labels) == map && ("karmada.io/system" in m.metadata.labels
        && m.metadata.labels["karmada.io/system"] == "true"))))) && !((oldObject !=
        null && (has(oldObject.spec) && type(oldObject.spec) == map && has(oldObject.spec.workload)
        && type(oldObject.spec.workload) == map && has(oldObject.spec.workload.manifests)
        && type(oldObject.spec.workload.manifests) == list && (!(((has(oldObject.spec)
        && type(oldObject.spec) == map && has(oldObject.spec.suspendDispatching) &&
        oldObject.spec.suspendDispatching == true) || (has(oldObject.metadata.labels)
        && type(oldObject.metadata.labels) == map && ("propagation.karmada.io/instruction"
        in oldObject.metadata.labels && oldObject.metadata.labels["propagation.karmada.io/instruction"]
        == "suppressed")))) || (has(oldObject.metadata.labels) && type(oldObject.metadata.labels)
        == map && ("resourcebinding.karmada.io/permanent-id" in oldObject.metadata.labels
        || "clusterresourcebinding.karmada.io/permanent-id" in oldObject.metadata.labels))))
        && oldObject.spec.workload.manifests == object.spec.workload.manifests))))'
      name: not-taken-by-join-credentials
    matchPolicy: Equivalent
    name: work-exclusions.karmada-guard.io
    namespaceSelector:
      matchExpressions:
      - key: kubernetes.io/metadata.name
        operator: NotIn
        values:
        - kube-system
        - kube-node-lease
    objectSelector: {}
    rules:
    - apiGroups:
      - work.karmada.io
      apiVersions:
      - v1alpha1
      operations:
      - CREATE
      - UPDATE
      resources:
      - works
      scope: '*'
    sideEffects: None
    timeoutSeconds: 3
  - admissionReviewVersions:
    - v1
    clientConfig:
      url: https://karmada-guard.invalid/validate
    failurePolicy: Ignore
    matchConditions:
    - expression: (object == null || !has(object.metadata.deletionTimestamp)) && (oldObject
        == null || !has(oldObject.metadata.deletionTimestamp))
      name: not-terminating
    - expression: '[dyn({"argocd.argoproj.io/instance":0,"helm.toolkit.fluxcd.io/name":0,"helm.toolkit.fluxcd.io/namespace":0,"kustomize.toolkit.fluxcd.io/checksum":0,"kustomize.toolkit.fluxcd.io/name":0,"kustomize.toolkit.fluxcd.io/namespace":0})].exists(labels,
        [dyn({"argocd.argoproj.io/installation-id":0,"argocd.argoproj.io/tracking-id":0,"example.com/build":0})].exists(annotations,
        ((request.resource.resource == "overridepolicies" && [object.?spec.?resourceSelectors.orValue([])].exists(items,
        (size(items) > 50 || items.exists(s, (s.?name.orValue("") == "" && (s.?labelSelector.?matchLabels.orValue({}).exists(key,
        key in labels) || [s.?labelSelector.?matchExpressions.orValue([])].exists(items,
        (size(items) > 50 || items.exists(e, e.?key.orValue("") in labels)))))))))
        || ((request.resource.resource == "overridepolicies" || !((object.metadata.?name.orValue("")
        < "karmada-guard" && !([object.?spec.?resourceSelectors.orValue([])].exists(items,
        (size(items) > 50 || items.exists(s, s.?name.orValue("") != "" || has(s.labelSelector))))))))
        && [optional.of(size(object.?spec.?overrideRules.orValue([])) > 0 ? object.spec.overrideRules
        : [object.?spec.orValue({})]).orValue([])].exists(items, (size(items) > 50
        || items.exists(rule, ([rule.?overriders.?plaintext.orValue([])].exists(items,
        (size(items) > 50 || items.exists(o, (o.?operator.orValue("") != "add" &&
        [o.?path.orValue("")].exists(path, (path.startsWith("/metadata/labels/") &&
        path.substring(17).replace("~1", "/").replace("~0", "~") in labels || path.startsWith("/metadata/annotations/")
        && path.substring(22).replace("~1", "/").replace("~0", "~") in annotations))))))
        || [rule.?overriders.?fieldOverrider.orValue([])].exists(items, (size(items)
        > 50 || items.exists(o, [o.?fieldPath.orValue("")].exists(path, (path.startsWith("/metadata/labels/")
        && path.substring(17).replace("~1", "/").replace("~0", "~") in labels || path.startsWith("/metadata/annotations/")
        && path.substring(22).replace("~1", "/").replace("~0", "~") in annotations)))))
        || [rule.?overriders.?imageOverrider.orValue([])].exists(items, (size(items)
        > 50 || items.exists(o, [o.?predicate.?path.orValue("")].exists(path, (path.startsWith("/metadata/labels/")
        && path.substring(17).replace("~1", "/").replace("~0", "~") in labels || path.startsWith("/metadata/annotations/")
        && path.substring(22).replace("~1", "/").replace("~0", "~") in annotations)))))))))))))'
      name: has-work-to-do
    matchPolicy: Equivalent
    name: override-conflicts.karmada-guard.io
    namespaceSelector:
      matchExpressions:
      - key: kubernetes.io/metadata.name
        operator: NotIn
        values:
        - kube-system
        - kube-node-lease
    objectSelector: {}
    rules:
    - apiGroups:
      - policy.karmada.io
      apiVersions:
      - v1alpha1
      operations:
      - CREATE
      - UPDATE
      resources:
      - overridepolicies
      scope: '*'
    - apiGroups:
      - policy.karmada.io
      apiVersions:
      - v1alpha1
      operations:
      - CREATE
      - UPDATE
      resources:
      - clusteroverridepolicies
      scope: '*'
    sideEffects: None
    timeoutSeconds: 3
kind: List
