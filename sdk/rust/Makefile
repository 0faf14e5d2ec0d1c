# Checks the Rust crate and its examples. It needs Rust 1.90 or later, with clippy and rustfmt.
EXAMPLES := ../../examples

# One folder for all, which test/sdk uses too, so that rapier is built once.
export CARGO_TARGET_DIR := $(abspath ../../build/rust)
# As in the examples' .cargo/config.toml. Other flags would build the dependencies again.
export RUSTFLAGS := -C force-frame-pointers=yes

# Lints a program as it is built. cargo clippy would go through its dependencies a second time.
BUILD_WITH_CLIPPY := RUSTC_WORKSPACE_WRAPPER=clippy-driver cargo rustc --quiet --locked

.PHONY: lint test bevy

lint:
	for crate in . $(EXAMPLES)/rust $(EXAMPLES)/ggrs $(EXAMPLES)/bevy; do (cd $$crate && cargo fmt --check) || exit; done
	rustfmt --check --edition 2024 ../../test/bench/testdata/empty/empty.rs
	rustfmt --check --edition 2024 --config-path . ../../test/bench/testdata/recorder/passes.rs
	cargo clippy --quiet --locked --all-targets -- -D warnings
	cargo clippy --quiet --locked --all-targets --all-features -- -D warnings
	RUSTDOCFLAGS='-D warnings' cargo doc --quiet --locked --all-features --no-deps
	cd $(EXAMPLES)/rust && cargo clippy --quiet --locked --all-targets -- -D warnings
	cd $(EXAMPLES)/ggrs && $(BUILD_WITH_CLIPPY) --profile quick -- -D warnings

test:
	cargo test --quiet --locked --all-features

# Builds and lints the Bevy example, and has rbbench find its spike and its desync. Bevy
# takes minutes to build, so CI leaves this out.
bevy:
	cd $(EXAMPLES)/bevy && $(BUILD_WITH_CLIPPY) --target-dir $(CARGO_TARGET_DIR)/bevy -- -D warnings
	RBBENCH_BEVY=$(CARGO_TARGET_DIR)/bevy/debug/swarm go test -C ../../test -tags sdks -count=1 -v -run TestRustBevy ./sdk
