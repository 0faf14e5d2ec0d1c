GOLANGCI_LINT ?= golangci-lint
JOLT_VERSION := 5.5.0
DOTNET_VERSION := 10.0
SDKS := c csharp js rust
WARNINGS := -Wall -Wextra -Werror

# tools/ and test/ are modules of their own, so that rbbench's users do not
# inherit their dependencies.
MODULES := . tools test

# The end-to-end tests that need more than Go, or would take make test over five minutes.
EXTRA_FILES := bisect controls hunt inert library libretro native_profile peers printed_commands program_commands soak start triage
EXTRA_TESTS = ^($(shell sed -n 's/^func \(Test[[:alnum:]]*\).*/\1/p' $(EXTRA_FILES:%=test/e2e/%_test.go) | paste -sd'|' -))$$

.PHONY: build test test-product test-tools test-e2e test-extra compat platforms sdks sdk-tests sdk-guides dotnet lint lint-native lint-sdks vet tidy bench bench-peers score hunt-score jolt jolt-example calibrate calibrate-bisect tutorial race cross precompile dist release-check

build:
	go build -o build/ ./cmd/rbbench

# Set RBBENCH_RECORDINGS to a folder of real recordings to test those too.
# The modules are tested side by side, once what they share is compiled.
test:
	go build ./...
	$(MAKE) --no-print-directory -k -j3 test-e2e test-product test-tools

test-product:
	go test ./...

test-tools:
	go test -C tools ./...

test-e2e:
	@echo 'make test-extra has the slowest end-to-end tests, and those that need a C compiler, Rust, a libretro core or Chromium'
	go test -C test -skip '$(EXTRA_TESTS)' ./e2e

test-extra:
	go test -C test -run '$(EXTRA_TESTS)' ./e2e
	go test -C test ./browser

# Today's tree against the last release, which it builds from git.
compat:
	go test -C test -tags compat -count=1 -v ./compat

# The Windows build under Wine, and the arm64 Linux build under qemu-user.
# .ci/run lists the packages that it needs.
platforms:
	go test -C test -tags platforms -count=1 -timeout 20m -v ./platforms

# Each SDK's own tests. Then each is packed, installed outside the checkout, and taken
# through its guide. .ci/run lists the packages that it needs.
sdks: sdk-tests sdk-guides

sdk-tests: dotnet
	for sdk in $(SDKS); do $(MAKE) --no-print-directory -C sdk/$$sdk test || exit; done
	go test -C test -tags sdks -count=1 -timeout 20m -v -skip 'Guide$$' ./sdk

# Each guide's gate must find a slowdown of 5%, which is best done on a quiet machine.
sdk-guides: dotnet
	go test -C test -tags sdks -count=1 -timeout 20m -v -run 'Guide$$' ./sdk

# Each language's linter and type checker, on its SDK and examples.
lint-sdks: dotnet
	for sdk in $(SDKS); do $(MAKE) --no-print-directory -C sdk/$$sdk lint || exit; done

sdk-tests sdk-guides lint-sdks: export DOTNET_ROOT := $(CURDIR)/build/dotnet/lib/dotnet
sdk-tests sdk-guides lint-sdks: export PATH := $(CURDIR)/build/dotnet/lib/dotnet:$(PATH)

# .NET, for the C# SDK. It needs micromamba.
dotnet: build/dotnet/lib/dotnet/dotnet

build/dotnet/lib/dotnet/dotnet:
	micromamba create --yes --quiet --prefix "$(CURDIR)/build/dotnet" --override-channels -c conda-forge dotnet-sdk=$(DOTNET_VERSION)

# The last line is for the files that only Windows compiles.
lint:
	for module in $(MODULES); do (cd $$module && $(GOLANGCI_LINT) run ./...) || exit; done
	GOOS=windows $(GOLANGCI_LINT) run ./...

# The scenes of the score and the Jolt example. It needs cppcheck, Chipmunk, and Rust with clippy and rustfmt.
lint-native: jolt
	$(MAKE) --no-print-directory -C tools/score/scenes lint

vet:
	for module in $(MODULES); do go vet -C $$module -tags compat,platforms,sdks ./... || exit; done

# Run it after any change to the root's go.mod, which the other two build on.
tidy:
	for module in $(MODULES); do go mod tidy -C $$module $(TIDY_FLAGS) || exit; done

# A tool works in the repository's root, where go run cannot start it.
tool = go build -C tools -o ../build/tools/ ./$(1) && build/tools/$(1)

# The speed targets. Run them on an otherwise idle machine.
bench:
	go test -C test -run '^$$' -bench . -benchtime 1x ./bench

# The scheduler beside oneTBB, Taskflow and channels. docs/reference/scheduler.md says
# how to install the peers; one that is missing is skipped.
bench-peers:
	$(call tool,peers) $(PEERS_FLAGS)

# How often rbbench names the right culprit. It takes about 45 minutes;
# tools/score/README.md has the SCORE_FLAGS that pick a part or a scene.
score:
	$(call tool,score) $(SCORE_FLAGS)

# How often hunt and soak find a hidden spike. It goes on where it was stopped;
# tools/hunt/README.md has the HUNT_FLAGS that pick games and seeds.
hunt-score:
	$(call tool,hunt) $(HUNT_FLAGS)

# Jolt, for its example and scenes. It needs micromamba and an x86-64 Linux.
jolt: build/jolt/lib/libJolt.so

build/jolt/lib/libJolt.so:
	micromamba create --yes --quiet --prefix "$(CURDIR)/build/jolt" --override-channels -c conda-forge jolt-physics=$(JOLT_VERSION)

# Builds the Jolt example, and checks that it rolls back exactly through its collapse.
jolt-example: jolt build
	$(MAKE) --no-print-directory -C examples/jolt OUT=../../build CXXFLAGS='-O2 -g $(WARNINGS)'
	build/rbbench verify build/libcollapse.so --ticks 140 -o build/jolt-verify

# How often the gate is right. It goes on where it was stopped; remove
# build/calibration to start afresh.
calibrate:
	$(call tool,calibrate) $(CALIBRATE_FLAGS)

# How often bisect finds the commit. It is resumed in the same way.
calibrate-bisect:
	go build -C tools -o ../build/tools/ ./calibrate/bisection && build/tools/bisection $(CALIBRATE_FLAGS)

# The figures of docs/guides/tutorial.md and docs/reference/fighter.md. It takes about ten minutes.
tutorial:
	$(call tool,tutorial)

# The race detector needs a C compiler.
race:
	go test -race ./scheduler ./internal/engine
	go test -race -run Rollback ./workloads/internal/fighter

# Only whether it compiles matters here, and that is quicker unoptimised. The build for
# Windows shares its packages with make lint and make platforms instead.
cross:
	GOOS=windows GOARCH=amd64 CGO_ENABLED=0 go build ./cmd/... ./examples/... ./report
	GOOS=darwin GOARCH=arm64 CGO_ENABLED=0 go build -gcflags='all=-N -l' ./cmd/... ./examples/... ./report

# Fills Go's build cache for make platforms, make race and make release-check, with their flags.
precompile:
	GOOS=windows GOARCH=amd64 CGO_ENABLED=0 go build . ./workloads
	GOOS=linux GOARCH=arm64 CGO_ENABLED=0 go build . ./workloads
	go test -race -run '^$$' ./scheduler ./internal/engine ./workloads/internal/fighter
	CGO_ENABLED=0 go build -trimpath . ./workloads

# The release archives, in dist/. TARGETS=linux/amd64 makes only that one.
dist:
	$(call tool,dist) $(TARGETS)

# Uses this machine's archive, go install and the README from outside the checkout.
release-check:
	.ci/release-check
