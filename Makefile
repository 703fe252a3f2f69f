SHELL := bash
.SHELLFLAGS := -euo pipefail -c

VERSION ?= 0.1.0
KUBERNETES ?= 1.34.3
TESTFLAGS ?=

LDFLAGS := -s -w -X github.com/karmada-guard/karmada-guard/pkg/cli.version=$(VERSION)
# An assignment of its own, so that a failed download stops the recipe.
WITH_KUBERNETES = assets="$$(test/tools.sh kubernetes $(KUBERNETES))"; \
	export KUBEBUILDER_ASSETS="$$assets" KARMADA_GUARD_BINARY="$(CURDIR)/bin/karmada-guard";

.PHONY: help build demo test lint clean

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / {printf "  %-10s %s\n", $$1, $$2}' Makefile

build: ## Build bin/karmada-guard
	go build -ldflags '$(LDFLAGS)' -o bin/karmada-guard ./cmd/karmada-guard

demo: build ## Show the guard on a real kube-apiserver; KEEP=1 leaves it running
	@go build -o bin/demo ./test/demo
	@$(WITH_KUBERNETES) exec bin/demo $(if $(filter-out 0,$(KEEP)),-keep)

test: build ## Run the unit and integration tests; KUBERNETES=1.30.3 picks the oldest supported
	@$(WITH_KUBERNETES) go test -count=1 -p 1 -parallel 4 -timeout 40m $(TESTFLAGS) ./...

lint: ## Type-check and lint all code, tests too
	go build ./...
	@bin="$$(test/tools.sh golangci-lint)"; "$$bin/golangci-lint" run

clean: ## Remove what was built and fetched
	rm -rf bin dist .cache
