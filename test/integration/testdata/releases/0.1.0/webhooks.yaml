# Recorded by TestRecordReleases. Do not edit.
apiVersion: v1
items:
- apiVersion: admissionregistration.k8s.io/v1
  kind: MutatingWebhookConfiguration
  metadata:
    annotations:
      admissions.enforcer/disabled: "true"
      karmada-guard.io/config-hash: 5ac4da9ad0704149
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
        && type(object.spec.workload.manifests) == list && (!has(object.spec.suspendDispatching)
        || object.spec.suspendDispatching != true || (has(object.metadata.labels)
        && type(object.metadata.labels) == map && ("resourcebinding.karmada.io/permanent-id"
        in object.metadata.labels || "clusterresourcebinding.karmada.io/permanent-id"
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
      karmada-guard.io/certificate-validity: 2026-12-31T20:49:48Z/2027-03-31T21:49:48Z
      karmada-guard.io/config-hash: 5ac4da9ad0704149
      karmada-guard.io/discovered: '{"install":["demo"],"cluster":["fleet-creds"]}'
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
        == "true")))) ? "cluster" : ""].exists(role, (role != "" && oldObject.metadata.?annotations[?"karmada-guard.io/allow-deletion"].orValue("")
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
    - expression: '[has(object.metadata.name) ? object.metadata.name : object.metadata.?generateName.orValue("")
        + "?"].exists(name, (size(name) > 253 || [object.metadata.?labels.orValue({})].exists(labels,
        [(name in ["default","kube-system","kube-public","kube-node-lease"] || name
        in ["platform-scratch"]) ? "" : name.startsWith("karmada-es-") ? "execution"
        : ((name in ["karmada-system"] || size(name) >= 8 && name.substring(0, 8)
        in ["platform"]) || name in ["demo"]) ? "install" : (name in ["karmada-cluster","fleet-creds"]
        || name in ["fleet-creds"] || (("karmada.io/system" in labels && labels["karmada.io/system"]
        == "true") && !(("karmada.io/managed" in labels && labels["karmada.io/managed"]
        == "true")))) ? "cluster" : ""].exists(role, (role != "" && role != "execution"
        && !(("app.kubernetes.io/managed-by" in labels && labels[?"karmada-guard.io/role"].orValue("")
        == role && (name in ["platform-docs"] ? !("namespace.karmada.io/skip-auto-propagation"
        in labels) : ("namespace.karmada.io/skip-auto-propagation" in labels && labels["namespace.karmada.io/skip-auto-propagation"]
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
        && type(object.spec.workload.manifests) == list && (!has(object.spec.suspendDispatching)
        || object.spec.suspendDispatching != true || (has(object.metadata.labels)
        && type(object.metadata.labels) == map && ("resourcebinding.karmada.io/permanent-id"
        in object.metadata.labels || "clusterresourcebinding.karmada.io/permanent-id"
        in object.metadata.labels)))) && (size(object.spec.workload.manifests) > 250
        || object.spec.workload.manifests.exists(m, type(m) == map && (has(m.kind)
        && m.kind == "Secret" && has(m.metadata) && type(m.metadata) == map && has(m.metadata.labels)
        && type(m.metadata.labels) == map && ("karmada.io/system" in m.metadata.labels
        && m.metadata.labels["karmada.io/system"] == "true"))))) && !((oldObject !=
        null && (has(oldObject.spec) && type(oldObject.spec) == map && has(oldObject.spec.workload)
        && type(oldObject.spec.workload) == map && has(oldObject.spec.workload.manifests)
        && type(oldObject.spec.workload.manifests) == list && (!has(oldObject.spec.suspendDispatching)
        || oldObject.spec.suspendDispatching != true || (has(oldObject.metadata.labels)
        && type(oldObject.metadata.labels) == map && ("resourcebinding.karmada.io/permanent-id"
        in oldObject.metadata.labels || "clusterresourcebinding.karmada.io/permanent-id"
        in oldObject.metadata.labels)))) && oldObject.spec.workload.manifests == object.spec.workload.manifests)))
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
    failurePolicy: Fail
    matchConditions:
    - expression: (object == null || !has(object.metadata.deletionTimestamp)) && (oldObject
        == null || !has(oldObject.metadata.deletionTimestamp))
      name: not-terminating
    - expression: ((has(object.spec) && type(object.spec) == map && has(object.spec.workload)
        && type(object.spec.workload) == map && has(object.spec.workload.manifests)
        && type(object.spec.workload.manifests) == list && (!has(object.spec.suspendDispatching)
        || object.spec.suspendDispatching != true || (has(object.metadata.labels)
        && type(object.metadata.labels) == map && ("resourcebinding.karmada.io/permanent-id"
        in object.metadata.labels || "clusterresourcebinding.karmada.io/permanent-id"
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
