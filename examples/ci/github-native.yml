# Copy to .github/workflows/rbbench.yml, for a game in C, C++ or Rust. It expects
# rbbench as a git submodule in rbbench/: see rbbench's docs/guides/ci.md.
name: rbbench

on: pull_request

permissions:
  contents: read

concurrency:
  group: rbbench-${{ github.event.pull_request.number }}
  cancel-in-progress: true

env:
  # Your own command, and the library that it builds. Optimise as you ship, and
  # keep the debug information, from which functions and lines are named.
  BUILD: cmake -B build -DCMAKE_BUILD_TYPE=RelWithDebInfo && cmake --build build --parallel 4
  LIBRARY: build/libgame.so

jobs:
  gate:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 0 # the default clone has no base to build
          submodules: true
          persist-credentials: false

      - uses: actions/setup-go@v7
        with:
          go-version-file: rbbench/go.mod
          cache-dependency-path: rbbench/go.sum

      - name: Build rbbench and the game
        run: |
          go build -C rbbench -o "$RUNNER_TEMP/rbbench" ./cmd/rbbench
          sh -c "$BUILD"

      - name: Verify
        run: |
          "$RUNNER_TEMP/rbbench" verify "$LIBRARY" -o rbbench-verify

      # HEAD^1 is the target branch, as the pull request was merged into it. rbbench
      # builds it in a worktree of its own, where it sets RBBENCH_BASE.
      # Exit 3 is no verdict, which is worth one more try.
      - name: Gate
        run: |
          gate() {
            "$RUNNER_TEMP/rbbench" gate "$LIBRARY" --base-ref 'HEAD^1' -o rbbench-out \
              --base-build "$BUILD && cp \"\$LIBRARY\" \"\$RBBENCH_BASE\""
          }
          gate || if [ $? -eq 3 ]; then gate; else exit 1; fi

      - name: Keep the reports and junit.xml
        if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v7
        with:
          name: rbbench-${{ github.run_attempt }}
          path: |
            rbbench-out
            rbbench-verify
