# Checks the JavaScript SDK and its examples. It needs Node 20.19 or later, and npm.

# Go skips a folder that starts with _, and one of ESLint's packages holds Go source.
TOOLS := build/_js
BIN := $(TOOLS)/node_modules/.bin
INSTALLED := ../../$(TOOLS)/node_modules/.package-lock.json
SOURCES := sdk/js examples/js examples/js-rapier examples/js-shipped internal/process/program test/sdk/testdata/jit test/bench/testdata/empty test/bench/testdata/recorder
PRETTIER := $(BIN)/prettier --print-width 120 --log-level warn

.PHONY: lint format test tools

lint: tools
	cd ../.. && $(BIN)/eslint --max-warnings 0 --config $(TOOLS)/eslint.config.mjs $(SOURCES)
	cd ../.. && $(PRETTIER) --check $(SOURCES)
	cd ../.. && $(BIN)/tsc --project sdk/js

format: tools
	cd ../.. && $(PRETTIER) --write $(SOURCES)

test: tools
	NODE_PATH=../../$(TOOLS)/node_modules node --test test/*.test.js

tools: $(INSTALLED)

$(INSTALLED): $(wildcard tools/*)
	mkdir -p ../../$(TOOLS)
	cp tools/* ../../$(TOOLS)
	cd ../../$(TOOLS) && npm ci --no-audit --no-fund --ignore-scripts
