# Recorded by TestRecordReleases. Do not edit.
apiVersion: v1
items:
- apiVersion: admissionregistration.k8s.io/v1
  kind: MutatingWebhookConfiguration
  metadata:
    annotations:
      admissions.enforcer/disabled: "true"
      karmada-guard.io/config: '{"apiVersion":"karmada-guard.io/v1alpha1","kind":"GuardConfiguration","site":"ControlPlane","namespaces":{"install":["platform*"],"cluster":["fleet-creds"],"discover":true,"ignore":["platform-scratch"],"propagate":["platform-docs"],"labels":{"example.com/owner":"sre"},"deletion":"Deny","protect":["sho*"]},"exclusions":{"action":"Strip","presets":["argocd","flux"],"labels":["ci/*"],"annotations":["example.com/build"],"keep":{"labels":["ci/team"],"annotations":[]},"fixExisting":true,"failurePolicy":"Fail"},"accurate":{"enabled":false,"user":"system:serviceaccount:accurate:accurate-controller-manager","resources":["configmaps","secrets","roles.rbac.authorization.k8s.io","rolebindings.rbac.authorization.k8s.io"]},"hnc":{"enabled":false,"user":"system:serviceaccount:hnc-system:default","resources":["configmaps","secrets","roles.rbac.authorization.k8s.io","rolebindings.rbac.authorization.k8s.io"]},"notInherited":{"labels":[],"annotations":[]},"protection":{"clusterAPI":"Warn","members":"Deny"}}'
      karmada-guard.io/config-hash: a5fbc61f00f88e01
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
        || name in ["fleet-creds"] || (("karmada.io/system" in labels && labels["karmada.io/system"]
        == "true") && !(("karmada.io/managed" in labels && labels["karmada.io/managed"]
        == "true")))) ? "cluster" : ""].exists(role, role == "" ? "karmada-guard.io/role"
        in labels : !(("app.kubernetes.io/managed-by" in labels && labels[?"karmada-guard.io/role"].orValue("")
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
      karmada-guard.io/config-hash: a5fbc61f00f88e01
      karmada-guard.io/discovered: '{"install":["demo"],"cluster":["fleet-creds"]}'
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
        || name in ["fleet-creds"] || (("karmada.io/system" in labels && labels["karmada.io/system"]
        == "true") && !(("karmada.io/managed" in labels && labels["karmada.io/managed"]
        == "true")))) ? "cluster" : ""].exists(role, ((role != "" || (size(name) >=
        3 && name.substring(0, 3) in ["sho"] && !(name in ["default","kube-system","kube-public","kube-node-lease"])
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
    failurePolicy: Fail
    matchConditions:
    - expression: (object == null || !has(object.metadata.deletionTimestamp)) && (oldObject
        == null || !has(oldObject.metadata.deletionTimestamp))
      name: not-terminating
    - expression: ([oldObject.metadata.name].exists(name, (name.startsWith("karmada-es-")
        && !(name in ["platform-scratch"]))) && oldObject.metadata.?annotations[?"karmada-guard.io/allow-deletion"].orValue("")
        != oldObject.metadata.name)
      name: has-work-to-do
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
    - expression: ((oldObject.metadata.?namespace.orValue("").startsWith("karmada-es-")
        && (!(((has(oldObject.spec) && type(oldObject.spec) == map && has(oldObject.spec.suspendDispatching)
        && oldObject.spec.suspendDispatching == true) || (has(oldObject.metadata.labels)
        && type(oldObject.metadata.labels) == map && ("propagation.karmada.io/instruction"
        in oldObject.metadata.labels && oldObject.metadata.labels["propagation.karmada.io/instruction"]
        == "suppressed")))) || (has(oldObject.metadata.labels) && type(oldObject.metadata.labels)
        == map && ("resourcebinding.karmada.io/permanent-id" in oldObject.metadata.labels
        || "clusterresourcebinding.karmada.io/permanent-id" in oldObject.metadata.labels))))
        && oldObject.metadata.?annotations[?"karmada-guard.io/allow-deletion"].orValue("")
        != oldObject.metadata.name)
      name: has-work-to-do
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
    - expression: ((!((request.?name.orValue("") != "" && (has(request.options) &&
        type(request.options) == map && has(request.options.propagationPolicy)) ==
        (has(request.options) && type(request.options) == map && has(request.options.preconditions))))
        && oldObject.metadata.?namespace.orValue("").startsWith("karmada-es-") &&
        !((has(oldObject.spec) && type(oldObject.spec) == map && has(oldObject.spec.preserveResourcesOnDeletion)
        && oldObject.spec.preserveResourcesOnDeletion == true)) && (oldObject.metadata.?annotations[?"resourcebinding.karmada.io/name"].orValue("")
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
    - expression: '[has(object.metadata.name) ? object.metadata.name : object.metadata.?generateName.orValue("")
        + "?"].exists(name, (size(name) > 253 || [object.metadata.?labels.orValue({})].exists(labels,
        [(name in ["default","kube-system","kube-public","kube-node-lease"] || name
        in ["platform-scratch"]) ? "" : name.startsWith("karmada-es-") ? "execution"
        : ((name in ["karmada-system"] || size(name) >= 8 && name.substring(0, 8)
        in ["platform"]) || name in ["demo"]) ? "install" : (name in ["karmada-cluster","fleet-creds"]
        || name in ["fleet-creds"] || (("karmada.io/system" in labels && labels["karmada.io/system"]
        == "true") && !(("karmada.io/managed" in labels && labels["karmada.io/managed"]
        == "true")))) ? "cluster" : ""].exists(role, (role != "" && role != "execution"
        && !(name in ["karmada-system","karmada-cluster"]) && !(("app.kubernetes.io/managed-by"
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
        in object.metadata.labels)))) && (size(object.spec.workload.manifests) > 250
        || object.spec.workload.manifests.exists(m, type(m) == map && ((has(m.kind)
        && m.kind == "Secret" && has(m.metadata) && type(m.metadata) == map) && (has(m.metadata.labels)
        && type(m.metadata.labels) == map && ("karmada.io/system" in m.metadata.labels
        && m.metadata.labels["karmada.io/system"] == "true")))))) && !((oldObject
        != null && (has(oldObject.spec) && type(oldObject.spec) == map && has(oldObject.spec.workload)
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
        > 63 || size(object.spec.workload.manifests) > 10 || (name in ["fleet-creds"]
        || name in ["fleet-creds"])))))))) && !((oldObject != null && (has(oldObject.spec)
        && type(oldObject.spec) == map && has(oldObject.spec.workload) && type(oldObject.spec.workload)
        == map && has(oldObject.spec.workload.manifests) && type(oldObject.spec.workload.manifests)
        == list && (!(((has(oldObject.spec) && type(oldObject.spec) == map && has(oldObject.spec.suspendDispatching)
        && oldObject.spec.suspendDispatching == true) || (has(oldObject.metadata.labels)
        && type(oldObject.metadata.labels) == map && ("propagation.karmada.io/instruction"
        in oldObject.metadata.labels && oldObject.metadata.labels["propagation.karmada.io/instruction"]
        == "suppressed")))) || (has(oldObject.metadata.labels) && type(oldObject.metadata.labels)
        == map && ("resourcebinding.karmada.io/permanent-id" in oldObject.metadata.labels
        || "clusterresourcebinding.karmada.io/permanent-id" in oldObject.metadata.labels))))
        && oldObject.spec.workload.manifests == object.spec.workload.manifests)))
      name: has-work-to-do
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
kind: List
