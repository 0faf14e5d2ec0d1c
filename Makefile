GOLANGCI_LINT ?= golangci-lint

.PHONY: build test lint bench bench-peers score calibrate tutorial race cross dist release-check

build:
	go build -o build/ ./cmd/rbbench

# Set RBBENCH_RECORDINGS to a folder of real recordings to test those too.
test:
	go test ./...

lint:
	$(GOLANGCI_LINT) run ./...

# The speed targets. Run them on an otherwise idle machine.
bench:
	go test -run '^$$' -bench . -benchtime 1x ./test/bench

# The scheduler beside oneTBB, Taskflow and channels. docs/reference/scheduler.md says
# how to install the peers; one that is missing is skipped.
bench-peers:
	go build -o build/peers/ ./tools/peers
	build/peers/peers

# Super-pause's score on games with planted faults. It takes about ten minutes.
score:
	go run ./tools/planted/score

# How often the gate is right. It goes on where it was stopped; remove
# build/calibration to start afresh.
calibrate:
	go run ./tools/calibrate

# The figures of docs/guides/tutorial.md and docs/reference/fighter.md. It takes about ten minutes.
tutorial:
	go run ./tools/tutorial

# The race detector needs a C compiler.
race:
	go test -race ./scheduler ./internal/engine
	go test -race -run Rollback ./workloads/internal/fighter

# Only whether it compiles matters here, and that is quicker unoptimised.
cross:
	GOOS=windows GOARCH=amd64 CGO_ENABLED=0 go build -gcflags='all=-N -l' ./cmd/... ./examples/... ./report
	GOOS=darwin GOARCH=arm64 CGO_ENABLED=0 go build -gcflags='all=-N -l' ./cmd/... ./examples/... ./report

# The release archives, in dist/. TARGETS=linux/amd64 makes only that one.
dist:
	go run ./tools/dist $(TARGETS)

# Uses this machine's archive, go install and the README from outside the checkout.
release-check:
	.ci/release-check
