# docs/testing.md explains the test targets.

ARCH      ?= arm64
FUZZTIME  ?= 30s
GOOS      ?= $(shell go env GOOS)
GOARCH    ?= $(shell go env GOARCH)
VERSION   ?= $(shell sed -n 's/^var Version = "\(.*\)"/\1/p' shared/config/settings.go)
GOLANGCI  ?= golangci-lint
SEEDS     ?= 1000
TESTFLAGS ?=

HOST_ARCH := $(shell go env GOHOSTARCH)
FUNCTIONS := $(patsubst functions/%/main.go,%,$(wildcard functions/*/main.go))
RELEASE   := weft-$(VERSION)-$(GOOS)-$(GOARCH)
LDFLAGS   := -s -w -X github.com/weftcrawl/weft/shared/config.Version=$(VERSION)
# Without a commit stamp, a function whose code is unchanged keeps its asset hash and is not deployed again.
BUILD     := CGO_ENABLED=0 go build -trimpath -buildvcs=false -ldflags '$(LDFLAGS)'
INTEGRATION_TESTS := go test -tags integration -count=1 -timeout 30m -parallel 32 $(TESTFLAGS) ./localstack/integration

.PHONY: build functions test lint integration localstack-test integration-tools fuzz simulate bench bench-recrawl bench-cost bench-scale dist

build:
	$(BUILD) -o bin/weft ./cmd/weft

functions:
	for name in $(FUNCTIONS); do \
	  GOOS=linux GOARCH=$(ARCH) $(BUILD) -tags lambda.norpc -o build/functions/$(ARCH)/$$name/bootstrap ./functions/$$name || exit; \
	done

test:
	go test $(TESTFLAGS) ./...

lint:
	@unformatted=$$(git ls-files -z --cached --others --exclude-standard '*.go' | xargs -0 gofmt -l); \
	  test -z "$$unformatted" || { echo "run gofmt -w on:" $$unformatted >&2; exit 1; }
	go vet -tags integration ./...
	$(GOLANGCI) run ./...
	git grep -l --untracked '^#!/usr/bin/env bash' -- ':!*.md' | xargs shellcheck

integration-tools: build node_modules/.package-lock.json
	$(MAKE) functions ARCH=$(HOST_ARCH)
	localstack/install-tools

integration: integration-tools
	go test -tags integration -count=1 $(TESTFLAGS) ./shared/export
	$(BUILD) -o build/poller ./localstack/poller
	localstack/with-moto build/poller -speed 30 -logs build/logs -- $(INTEGRATION_TESTS)

localstack-test: integration-tools
	localstack/with-localstack $(INTEGRATION_TESTS)

node_modules/.package-lock.json: package.json package-lock.json
	npm ci --ignore-scripts

fuzz:
	git grep --untracked -o '^func Fuzz[A-Za-z0-9_]*' -- '*_test.go' | while IFS=': ' read -r file _ target; do \
	  go test -run '^$$' -fuzz "^$$target\$$" -fuzztime $(FUZZTIME) "./$$(dirname "$$file")" || exit; \
	done

simulate:
	go test ./shared/simulation -timeout 0 -args -seeds $(SEEDS) -full

bench: build
	@go run ./bench/crawl $(ARGS)

bench-recrawl:
	@go run ./bench/recrawl '$(or $(TRACE),$(error usage: make bench-recrawl TRACE=FILE))'

# go test ends with its own verdict, so the test's line of JSON is moved below that.
bench-cost:
	@output=$$(go test ./shared/simulation -run '^TestCost$$' -count=1 -v -args -full); status=$$?; \
	  printf '%s\n' "$$output" | grep -vF '{"deep":'; \
	  printf '%s\n' "$$output" | grep -o '{"deep":.*' && exit $$status

bench-scale:
	@go test ./shared/simulation -run '^TestScale$$' -count=1 -v -args -full

dist:
	rm -rf dist/$(RELEASE)
	GOOS=$(GOOS) GOARCH=$(GOARCH) $(BUILD) -o dist/$(RELEASE)/ ./cmd/weft
	cp -R README.md CHANGELOG.md LICENSE docs dist/$(RELEASE)/
	tar -C dist -czf dist/$(RELEASE).tar.gz $(RELEASE)
	rm -rf dist/$(RELEASE)
	@echo dist/$(RELEASE).tar.gz
