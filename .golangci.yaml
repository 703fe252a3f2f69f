version: "2"
run:
  build-tags: [upgrade, e2e, arrival]
linters:
  default: standard
  enable:
    - bodyclose
    - depguard
    - errorlint
    - gocritic
    - misspell
    - nilerr
    - nolintlint
    - revive
    - testifylint
    - unconvert
    - unparam
  settings:
    testifylint:
      # A later check is often still worth seeing after an unexpected error.
      disable: [require-error]
    depguard:
      rules:
        # A package imports only those of lower layers. docs/development.md says what each is for.
        layer-0:
          files: ["**/pkg/{karmada,logging,match,message}/*.go", "!$test"]
          deny:
            - {pkg: github.com/karmada-guard/karmada-guard/pkg/karmada, desc: &layers it is not of a lower layer}
            - {pkg: github.com/karmada-guard/karmada-guard/pkg/logging, desc: *layers}
            - {pkg: github.com/karmada-guard/karmada-guard/pkg/match, desc: *layers}
            - {pkg: github.com/karmada-guard/karmada-guard/pkg/message, desc: *layers}
        layer-1:
          files: ["**/pkg/{karmada,logging,match,message,policy,watch}/*.go", "!$test"]
          deny:
            - {pkg: github.com/karmada-guard/karmada-guard/pkg/policy, desc: *layers}
            - {pkg: github.com/karmada-guard/karmada-guard/pkg/watch, desc: *layers}
        layer-2:
          files: ["**/pkg/{karmada,logging,match,message,policy,watch,decode,rules}/*.go", "!$test"]
          deny:
            - {pkg: github.com/karmada-guard/karmada-guard/pkg/decode, desc: *layers}
            - {pkg: github.com/karmada-guard/karmada-guard/pkg/rules, desc: *layers}
        layer-3:
          files: ["**/pkg/{karmada,logging,match,message,policy,watch,decode,rules,cluster,config,translate,webhook}/*.go", "!$test"]
          deny:
            - {pkg: github.com/karmada-guard/karmada-guard/pkg/cluster, desc: *layers}
            - {pkg: github.com/karmada-guard/karmada-guard/pkg/config, desc: *layers}
            - {pkg: github.com/karmada-guard/karmada-guard/pkg/translate, desc: *layers}
            - {pkg: github.com/karmada-guard/karmada-guard/pkg/webhook, desc: *layers}
        layer-4:
          files: ["**/pkg/{karmada,logging,match,message,policy,watch,decode,rules,cluster,config,translate,webhook,override,registration}/*.go", "!$test"]
          deny:
            - {pkg: github.com/karmada-guard/karmada-guard/pkg/override, desc: *layers}
            - {pkg: github.com/karmada-guard/karmada-guard/pkg/registration, desc: *layers}
        layer-5:
          files: ["**/pkg/{karmada,logging,match,message,policy,watch,decode,rules,cluster,config,translate,webhook,override,registration,check,controller,detach,inspect,kept}/*.go", "!$test"]
          deny:
            - {pkg: github.com/karmada-guard/karmada-guard/pkg/check, desc: *layers}
            - {pkg: github.com/karmada-guard/karmada-guard/pkg/controller, desc: *layers}
            - {pkg: github.com/karmada-guard/karmada-guard/pkg/detach, desc: *layers}
            - {pkg: github.com/karmada-guard/karmada-guard/pkg/inspect, desc: *layers}
            - {pkg: github.com/karmada-guard/karmada-guard/pkg/kept, desc: *layers}
        layer-6:
          files: ["**/pkg/{karmada,logging,match,message,policy,watch,decode,rules,cluster,config,translate,webhook,override,registration,check,controller,detach,inspect,kept,server,verify}/*.go", "!$test"]
          deny:
            - {pkg: github.com/karmada-guard/karmada-guard/pkg/server, desc: *layers}
            - {pkg: github.com/karmada-guard/karmada-guard/pkg/verify, desc: *layers}
        layer-7:
          files: ["**/pkg/*/*.go", "!$test"]
          deny:
            - {pkg: github.com/karmada-guard/karmada-guard/pkg/cli, desc: *layers}
        rules-are-pure:
          files: ["**/pkg/{karmada,match,message,policy,rules}/*.go", "!$test"]
          list-mode: strict
          allow:
            - cmp$
            - encoding/json$
            - errors$
            - fmt$
            - maps$
            - regexp$
            - slices$
            - strconv$
            - strings$
            - unicode/utf8$
            - github.com/agnivade/levenshtein$
            - k8s.io/apimachinery/pkg/labels$
            - k8s.io/apimachinery/pkg/runtime/schema$
            - k8s.io/apimachinery/pkg/selection$
            - k8s.io/apimachinery/pkg/util/sets$
            - github.com/karmada-guard/karmada-guard/pkg/karmada$
            - github.com/karmada-guard/karmada-guard/pkg/match$
            - github.com/karmada-guard/karmada-guard/pkg/message$
            - github.com/karmada-guard/karmada-guard/pkg/policy$
        offline-packages:
          files: ["**/pkg/{config,decode,webhook}/*.go", "!$test"]
          deny:
            - {pkg: k8s.io/client-go, desc: these packages do not reach a cluster}
        serve-is-apart-from-the-commands:
          files: ["**/pkg/server/*.go", "!$test"]
          deny:
            - {pkg: github.com/karmada-guard/karmada-guard/pkg/check, desc: &command serve imports none of the commands' packages}
            - {pkg: github.com/karmada-guard/karmada-guard/pkg/detach, desc: *command}
            - {pkg: github.com/karmada-guard/karmada-guard/pkg/inspect, desc: *command}
            - {pkg: github.com/karmada-guard/karmada-guard/pkg/kept, desc: *command}
        shipped-code:
          files: ["**/pkg/**/*.go", "!$test"]
          deny:
            - {pkg: github.com/karmada-guard/karmada-guard/test, desc: test code is not shipped}
            - {pkg: github.com/cert-manager, desc: cert-manager is for tests only}
            - {pkg: k8s.io/apiserver, desc: the API server's code is for tests only}
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/karmada-guard/karmada-guard]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
