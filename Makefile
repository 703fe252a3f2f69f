SHELL := bash
.SHELLFLAGS := -euo pipefail -c

VERSION ?= $(shell sed -n 's/^appVersion: //p' charts/karmada-guard/Chart.yaml)
IMAGE ?= karmada-guard:$(VERSION)
PLATFORMS ?= linux-amd64 linux-arm64 darwin-amd64 darwin-arm64
KUBERNETES ?= 1.34.3
TESTFLAGS ?=

LDFLAGS := -s -w -X github.com/karmada-guard/karmada-guard/pkg/cli.version=$(VERSION)
# An assignment of its own, so that a failed download stops the recipe.
WITH_KUBERNETES = assets="$$(test/tools.sh kubernetes $(KUBERNETES))"; \
	export KUBEBUILDER_ASSETS="$$assets" KARMADA_GUARD_BINARY="$(CURDIR)/bin/karmada-guard";
WITH_HELM = helm="$$(test/tools.sh helm)"; export PATH="$$helm:$$PATH";
WITH_PROMTOOL = promtool="$$(test/tools.sh promtool)"; export PATH="$$promtool:$$PATH";

.PHONY: help build demo test lint generate image dist clean FORCE

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / {printf "  %-10s %s\n", $$1, $$2}' Makefile

build: ## Build bin/karmada-guard
	go build -ldflags '$(LDFLAGS)' -o bin/karmada-guard ./cmd/karmada-guard

demo: build ## Show the guard on a real kube-apiserver; KEEP=1 leaves it running
	@go build -o bin/demo ./test/demo
	@$(WITH_KUBERNETES) exec bin/demo $(if $(filter-out 0,$(KEEP)),-keep)

test: build ## Run the unit and integration tests; KUBERNETES=1.30.3 picks the oldest supported
	@$(WITH_KUBERNETES) $(WITH_HELM) $(WITH_PROMTOOL) go test -count=1 -p 1 -parallel 4 -timeout 40m $(TESTFLAGS) ./...

lint: ## Type-check and lint all code, tests too
	go build ./...
	@bin="$$(test/tools.sh golangci-lint)"; "$$bin/golangci-lint" run

generate: ## Rewrite deploy/ and the config's part of the values schema
	@$(WITH_HELM) go test -count=1 ./test/chart -run TestGeneratedFiles -update

bin/%/karmada-guard: FORCE
	CGO_ENABLED=0 GOOS=$(word 1,$(subst -, ,$*)) GOARCH=$(word 2,$(subst -, ,$*)) \
		go build -trimpath -ldflags '$(LDFLAGS)' -o $@ ./cmd/karmada-guard

image: bin/linux-amd64/karmada-guard bin/linux-arm64/karmada-guard ## Build IMAGE for amd64 and arm64, with buildah or Docker
	if command -v buildah >/dev/null; then \
		buildah manifest rm $(IMAGE) >/dev/null 2>&1 || true; \
		buildah build --platform linux/amd64,linux/arm64 --manifest $(IMAGE) .; \
	else \
		docker buildx build --platform linux/amd64,linux/arm64 --tag $(IMAGE) .; \
	fi

dist: $(PLATFORMS:%=bin/%/karmada-guard) ## Build the archives, the packaged chart and checksums into dist/
	rm -rf dist && mkdir dist
	for platform in $(PLATFORMS); do \
		tar -czf dist/karmada-guard-$(VERSION)-$$platform.tar.gz LICENSE -C bin/$$platform karmada-guard; \
	done
	@$(WITH_HELM) helm package charts/karmada-guard --version $(VERSION) --app-version $(VERSION) --destination dist
	cd dist && shasum -a 256 *.tar.gz *.tgz > checksums.txt

clean: ## Remove what was built and fetched
	rm -rf bin dist .cache
