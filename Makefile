# WebKitGTK 4.1 is what current Linux systems ship; FTS5 is the full-text search.
export TAGS := desktop,production,webkit2_41,sqlite_fts5
# An older Go fetches the one that go.mod names. The linter must be built by it too.
export GOTOOLCHAIN := go$(shell sed -n 's/^go //p' go.mod)
BINARY := build/bin/sidepocket$(shell go env GOEXE 2>/dev/null)
GOLANGCI_VERSION := v2.15.0
GOLANGCI := build/cache/golangci-$(GOLANGCI_VERSION)-$(GOTOOLCHAIN)/golangci-lint
FRONTEND_SOURCES := $(shell find frontend -name node_modules -prune -o -name dist -prune -o -type f -print)

# The tests, the program that they drive and the linter share one race build, in which libraries go unwatched and the large ones unoptimised.
# Without intrinsics their atomics stay in sight of the detector. Those that only compute have none.
LIBRARIES := github.com golang.org charm.land mvdan.cc fyne.io go.yaml.in pgregory.net encoding reflect text
LARGE := github.com/charmbracelet/openai-go github.com/anthropics github.com/aws github.com/google/go-github github.com/chromedp/cdproto \
	google.golang.org cloud.google.com go.opentelemetry.io charm.land/fantasy github.com/molecule-man github.com/felixge github.com/goccy \
	github.com/klippa-app github.com/modelcontextprotocol github.com/kaptinlin github.com/go-git github.com/wailsapp github.com/ollama \
	github.com/go-telegram github.com/pressly github.com/labstack github.com/go-jose github.com/googleapis golang.org/x/crypto gopkg.in
COMPUTING := compress image hash regexp unicode strconv golang.org/x/image golang.org/x/text github.com/klauspost github.com/evanw \
	sidepocket/backend/feature/phone/screen
unwatched = $(1:%='-gcflags=%/...=-dwarf=false -race=false$(2)')
# Inlining is a quarter of the time that our own code takes to compile.
RACE := -race -gcflags=all=-dwarf=false '-gcflags=sidepocket/...=-dwarf=false -l' \
	$(call unwatched,$(LIBRARIES), -d=ssa/intrinsics/off) $(call unwatched,$(LARGE), -N -l -d=ssa/intrinsics/off) \
	$(call unwatched,$(COMPUTING))
# Each package's tests are a program to link, which gold does in half the time.
RACE += $(if $(shell command -v ld.gold),-ldflags=-extldflags=-fuse-ld=gold)
# Unwatched code would otherwise allocate past the detector, which then sees races in memory that is used again.
# SQLite takes a minute longer to compile with cgo's usual flags.
WITH_RACE := GOFLAGS="$(RACE)" GOEXPERIMENT=nosizespecializedmalloc CGO_CFLAGS=-Og
# The tests for Windows and the program that they install share one build too, which is as sparing.
QUICK := -gcflags=all=-dwarf=false '-gcflags=sidepocket/...=-dwarf=false -l' $(LARGE:%='-gcflags=%/...=-dwarf=false -N -l')
FOR_WINDOWS := GOOS=windows GOARCH=amd64 CGO_ENABLED=1 CC=x86_64-w64-mingw32-gcc GOFLAGS="$(QUICK)" CGO_CFLAGS=-Og

ifeq ($(shell uname -s),Darwin)
export CGO_LDFLAGS += -framework UniformTypeIdentifiers
export MACOSX_DEPLOYMENT_TARGET := 13.0
PACKAGES := package-darwin
INSTALL := build/package/darwin.sh install
UNINSTALL := build/package/darwin.sh remove
else
PACKAGES := package-linux package-windows
INSTALL := PROGRAM=$(BINARY) ICON=build/appicon.svg build/linux/install.sh
UNINSTALL := build/linux/install.sh remove
endif

.PHONY: run build install uninstall package package-linux package-windows package-darwin
.PHONY: test compile-backend compile-tests test-go test-live test-llama eval eval-llama test-kill test-package test-windows test-portable soak fuzz bench lint linter bindings frontend setup setup-test setup-windows setup-wine clean
.NOTPARALLEL:

run: build
	$(BINARY)

build: setup frontend
	go build -tags $(TAGS) -ldflags '-s -w' -o $(BINARY) .

# For this user alone: in ~/.local, or in PREFIX.
install: build
	$(INSTALL)

uninstall:
	$(UNINSTALL)

# Leaves the packages in build/dist.
package: $(PACKAGES)

package-linux package-darwin: package-%: build
	build/package/$*.sh

package-windows: setup-windows frontend
	build/package/windows.sh

# The longest packages start first.
test: setup-test frontend
	cd frontend && npm test
	@$(WITH_RACE) build/bindings.sh check
	$(MAKE) test-go PKG='./backend/e2e/window ./backend/e2e/engine ./...'

# Most of compile-tests, but it needs neither WebKit nor the page.
compile-backend:
	@$(WITH_RACE) go list -tags $(TAGS) -export ./backend >/dev/null

# What the tests and the linter both need. Left to run side by side, each would compile it.
compile-tests: setup frontend
	@$(WITH_RACE) go list -tags $(TAGS) -export -test ./... >/dev/null

# PKG names other packages, and may add flags of go test. The linter vets.
PKG := ./...
test-go:
	@$(WITH_RACE) GORACE=atexit_sleep_ms=0 go test -tags $(TAGS) -vet=off -count=1 -timeout 20m $(PKG)

# Downloads a small model, and needs Ollama or micromamba.
test-live: setup-test frontend
	SIDEPOCKET_OLLAMA="$$(build/find-ollama.sh)" SIDEPOCKET_LIVE_CACHE="$(CURDIR)/build/cache" \
		go test -tags $(TAGS) -count=1 -timeout 30m -p 1 -v -run Live ./backend/core/model ./backend/e2e/engine ./backend/e2e/cli ./backend/e2e/window
	$(MAKE) test-llama

# Converts two small models once, with micromamba. build/with-llama.sh says how to use your own server and files.
test-llama: setup-test
	build/with-llama.sh go test -tags $(TAGS),live -count=1 -timeout 60m -v -run Live ./backend/e2e/eval

# Measures MODEL, or the default model. CASES picks some, as in tuning/routing; FLAGS=-v prints the transcripts.
eval: setup-test
	cd backend/e2e/eval && go test -tags $(TAGS),live -count=1 -timeout 0 $(FLAGS) -run 'TestEval/$(CASES)' -model '$(MODEL)'

# The same on a llama.cpp server that it starts.
eval-llama: setup-test
	build/with-llama.sh $(MAKE) eval MODEL=

test-kill: setup-test frontend
	SIDEPOCKET_KILLS=200 go test -tags $(TAGS) -count=1 -timeout 30m -v -run Kill ./backend/e2e/cli/

test-package: setup-test package-linux
	build/package/try.sh

# Under Wine: the installer and the installed program, then the packages' own tests.
test-windows: setup-wine frontend
	@$(FOR_WINDOWS) DIST=build/cache/windows build/package/windows.sh
	build/with-wine.sh $(MAKE) test-go TAGS=$(TAGS),wine PKG='-v ./backend/e2e/wine'
	@$(FOR_WINDOWS) build/with-wine.sh build/test-portable.sh -exec wine \
		-skip "^($$(grep -o '^Test\w*' build/windows/wine-fails.txt | paste -sd '|'))$$"

# For macOS and Windows themselves.
test-portable: frontend
	build/test-portable.sh

soak: setup-test
	SIDEPOCKET_SOAK=20m go test -tags $(TAGS) -count=1 -timeout 30m -v -run Soak ./backend/e2e/engine

fuzz: setup
	build/fuzz.sh

# BENCH picks some by name, and PKG their packages.
bench: setup-test frontend
	go test -tags $(TAGS) -p 1 -run '^$$' -bench '$(or $(BENCH),.)' $(PKG)

# The page comes first: its checks use one core, as do the first steps of make test.
lint: setup frontend linter
	cd frontend && npm run lint && npm run typecheck
	@$(WITH_RACE) $(GOLANGCI) run

linter: $(GOLANGCI)

$(GOLANGCI): .golangci.yml build/linter.sh
	build/linter.sh $(GOLANGCI_VERSION) $@

# Rewrites frontend/src/api/wailsjs from the bound services and the backend's events.
bindings:
	build/bindings.sh

frontend: frontend/dist/index.html

frontend/dist/index.html: frontend/node_modules/.package-lock.json $(FRONTEND_SOURCES)
	cd frontend && npm run build

frontend/node_modules/.package-lock.json: frontend/package-lock.json
	cd frontend && npm ci --no-audit --no-fund

setup:
	@build/setup.sh

setup-test setup-windows setup-wine: setup-%:
	@build/setup.sh $*

clean:
	rm -rf build/bin build/cache build/dist frontend/node_modules frontend/dist/*
