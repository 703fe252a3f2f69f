version: "2"
run:
  build-tags: [upgrade, e2e]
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
        policy-is-pure:
          files: ["**/pkg/policy/*.go", "!$test"]
          list-mode: strict
          allow:
            - cmp$
            - errors$
            - fmt$
            - maps$
            - regexp$
            - slices$
            - strconv$
            - strings$
            - github.com/karmada-guard/karmada-guard/pkg/internal/cel$
            - github.com/karmada-guard/karmada-guard/pkg/internal/spelling$
        cel-is-pure:
          files: ["**/pkg/internal/cel/*.go", "!$test"]
          list-mode: strict
          allow: [fmt$, maps$, regexp$, slices$, strconv$, strings$, unicode/utf8$]
        offline-packages:
          files: ["**/pkg/config/*.go", "**/pkg/decode/*.go", "**/pkg/webhook/*.go", "!$test"]
          list-mode: lax
          allow:
            - github.com/karmada-guard/karmada-guard/pkg/policy
            - github.com/karmada-guard/karmada-guard/pkg/decode
            - github.com/karmada-guard/karmada-guard/pkg/internal/spelling
          deny:
            - {pkg: github.com/karmada-guard/karmada-guard, desc: these packages build on policy and decode alone}
            - {pkg: k8s.io/client-go, desc: these packages do not reach a cluster}
        serve-is-apart-from-the-commands:
          files:
            - "**/pkg/{server,registration,cluster,metrics,logging}/*.go"
            - "**/pkg/internal/{controller,cache,finding,informer,queue,override,repair,report}/*.go"
            - "!$test"
          deny:
            - {pkg: github.com/karmada-guard/karmada-guard/pkg/audit, desc: &command serve imports none of the commands' packages}
            - {pkg: github.com/karmada-guard/karmada-guard/pkg/check, desc: *command}
            - {pkg: github.com/karmada-guard/karmada-guard/pkg/detach, desc: *command}
            - {pkg: github.com/karmada-guard/karmada-guard/pkg/translate, desc: *command}
            - {pkg: github.com/karmada-guard/karmada-guard/pkg/verify, desc: *command}
            - {pkg: github.com/karmada-guard/karmada-guard/pkg/internal/health, desc: *command}
            - {pkg: github.com/karmada-guard/karmada-guard/pkg/internal/status, desc: *command}
        shipped-code:
          files: ["**/pkg/**/*.go", "!$test"]
          deny:
            - {pkg: github.com/karmada-guard/karmada-guard/test, desc: test code is not shipped}
            - {pkg: github.com/karmada-guard/karmada-guard/pkg/cli, desc: only main imports cli}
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
