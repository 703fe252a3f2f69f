SHELL := bash
.SHELLFLAGS := -euo pipefail -c

VERSION ?= $(shell sed -n 's/^appVersion: //p' charts/karmada-guard/Chart.yaml)
IMAGE ?= karmada-guard:$(VERSION)
BUILDER ?= $(if $(shell command -v buildah),buildah,docker)
ARCH ?= amd64
PLATFORMS ?= linux-amd64 linux-arm64 darwin-amd64 darwin-arm64
KUBERNETES ?= 1.34.3
TESTFLAGS ?=
PACKAGES ?= ./...
FUZZTIME ?= 10m
# Each release, and its commit.
RELEASES := 0.1.0 0.2.0 0.3.0
COMMIT_0.1.0 := 862b6d0
COMMIT_0.2.0 := c4ccf6b
COMMIT_0.3.0 := c33d59a
RACE_FLAG := $(if $(filter-out 0,$(RACE)),-race)

# Support for Go plugins would keep the linker from dropping unused methods, which costs 20 MiB of memory.
TAGS := kustomize_disable_go_plugin_support
LDFLAGS := -s -w -X github.com/karmada-guard/karmada-guard/pkg/cli.version=$(VERSION)
# An assignment of its own, so that a failed download stops the recipe.
WITH_KUBERNETES = assets="$$(test/tools.sh kubernetes $(KUBERNETES))"; \
	export KUBEBUILDER_ASSETS="$$assets" KARMADA_GUARD_BINARY="$(CURDIR)/bin/karmada-guard";
WITH_HELM = helm="$$(test/tools.sh helm)"; export PATH="$$helm:$$PATH";
WITH_PROMTOOL = promtool="$$(test/tools.sh promtool)"; export PATH="$$promtool:$$PATH";

.PHONY: help build demo test upgrade-test e2e bench chaos fuzz lint generate image push dist publish clean FORCE

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z0-9-]+:.*## / {printf "  %-13s %s\n", $$1, $$2}' Makefile

build: ## Build bin/karmada-guard
	go build $(RACE_FLAG) -tags $(TAGS) -ldflags '$(LDFLAGS)' -o bin/karmada-guard ./cmd/karmada-guard

demo: build ## Show the guard on a real kube-apiserver; KEEP=1 leaves it running
	@go build -o bin/demo ./test/demo
	@$(WITH_KUBERNETES) exec bin/demo $(if $(filter-out 0,$(KEEP)),-keep)

test: build ## Run the unit and integration tests; KUBERNETES=1.30.3 or 1.36.3 picks the server, and RACE=1 the race detector
	@$(WITH_KUBERNETES) $(WITH_HELM) $(WITH_PROMTOOL) go test $(RACE_FLAG) -count=1 -p 1 -parallel 4 -timeout 40m $(TESTFLAGS) $(PACKAGES)

upgrade-test: build $(RELEASES:%=.cache/releases/%/bin/karmada-guard) ## Upgrade from each release with each of its examples, and run it beside this one
	@$(WITH_KUBERNETES) $(WITH_HELM) KARMADA_GUARD_RELEASES="$(RELEASES:%=.cache/releases/%)" \
		go test -tags upgrade -count=1 -p 1 -parallel 2 -timeout 40m -run 'Upgrade|Release' $(TESTFLAGS) ./test/chart ./test/integration

# A release's source and chart come from the git history, and its own Makefile builds it.
.cache/releases/%/bin/karmada-guard:
	mkdir -p .cache/releases/$* && git archive $(COMMIT_$*) | tar -x -C .cache/releases/$*
	GOFLAGS=-buildvcs=false $(MAKE) -C .cache/releases/$* build VERSION=$* RACE=0

e2e: build ## Test on a Karmada of your own, which it may destroy; docs/e2e.md has the settings
	@$(WITH_KUBERNETES) $(WITH_HELM) cd test/e2e && PATH="$$PATH:$$assets" go test -tags e2e -count=1 -v -timeout 90m $(TESTFLAGS)

bench: build ## Measure CPU, latency and memory, on Linux; ONLY=cpu,load picks sections, which docs/performance.md names
	@go build -o bin/bench ./test/bench
	@$(WITH_KUBERNETES) exec bin/bench $(if $(ONLY),-only $(ONLY))

chaos: build ## Keep writes flowing through two replicas while things break
	@go build -o bin/chaos ./test/chaos
	@$(WITH_KUBERNETES) exec bin/chaos

fuzz: ## Fuzz the review reader and the config loader for FUZZTIME each
	go test ./pkg/decode -run '^$$' -fuzz . -fuzztime $(FUZZTIME) -fuzzminimizetime 1s
	go test ./pkg/config -run '^$$' -fuzz . -fuzztime $(FUZZTIME) -fuzzminimizetime 1s

lint: ## Type-check and lint all code, tests and workflows too
	go build ./...
	@bin="$$(test/tools.sh golangci-lint)"; "$$bin/golangci-lint" run
	@bin="$$(test/tools.sh actionlint)"; "$$bin/actionlint" .github/workflows/*.yaml

generate: ## Rewrite deploy/, the chart's rights and the config's part of its values schema
	@$(WITH_HELM) go test -count=1 ./test/chart -run TestGeneratedFiles -update

bin/%/karmada-guard: FORCE
	CGO_ENABLED=0 GOOS=$(word 1,$(subst -, ,$*)) GOARCH=$(word 2,$(subst -, ,$*)) \
		go build -trimpath -tags $(TAGS) -ldflags '$(LDFLAGS)' -o $@ ./cmd/karmada-guard

ifeq ($(BUILDER),buildah)
image: bin/linux-amd64/karmada-guard bin/linux-arm64/karmada-guard ## Build IMAGE: with buildah for amd64 and arm64, or with Docker for ARCH
	buildah manifest rm $(IMAGE) >/dev/null 2>&1 || true
	buildah build --platform linux/amd64,linux/arm64 --manifest $(IMAGE) .

push: ## Push IMAGE; log in to its registry first
	buildah manifest push --all $(IMAGE) docker://$(IMAGE)
else
# Docker's default driver builds one platform at a time.
image: bin/linux-$(ARCH)/karmada-guard
	docker build --platform linux/$(ARCH) --build-arg TARGETARCH=$(ARCH) --tag $(IMAGE) .

push:
	docker push $(IMAGE)
endif

dist: $(PLATFORMS:%=bin/%/karmada-guard) ## Build the archives, the packaged chart and checksums into dist/
	rm -rf dist && mkdir dist
	for platform in $(PLATFORMS); do \
		tar -czf dist/karmada-guard-$(VERSION)-$$platform.tar.gz LICENSE -C bin/$$platform karmada-guard; \
	done
	@$(WITH_HELM) helm package charts/karmada-guard --version $(VERSION) --app-version $(VERSION) --destination dist
	cd dist && shasum -a 256 *.tar.gz *.tgz > checksums.txt

publish: image dist ## Push IMAGE, and the chart to CHART_REPOSITORY; log in first
	$(MAKE) push
	@$(WITH_HELM) helm push dist/karmada-guard-$(VERSION).tgz "$${CHART_REPOSITORY:?set it to oci://HOST/PATH}"

clean: ## Remove what was built and fetched
	rm -rf bin dist .cache
