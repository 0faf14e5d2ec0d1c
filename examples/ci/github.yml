# Copy to .github/workflows/rbbench.yml. It expects your benchmark's module in
# bench/, with rbbench as a git submodule: see rbbench's docs/guides/go.md.
name: rbbench

on: pull_request

permissions:
  contents: read

concurrency:
  group: rbbench-${{ github.event.pull_request.number }}
  cancel-in-progress: true

jobs:
  gate:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 0 # the default clone has no base to build
          submodules: true
          persist-credentials: false

      - uses: actions/setup-go@v7
        with:
          go-version-file: bench/go.mod
          cache-dependency-path: bench/go.sum

      # go run would turn every exit code into 1.
      - name: Build
        run: go build -C bench -o "$RUNNER_TEMP/bench" .

      # HEAD is the pull request merged into its target branch, so HEAD^1 is
      # that branch as it was merged, even if it has moved since.
      - name: Gate
        shell: bash
        run: |
          for attempt in 1 2; do
            status=0
            "$RUNNER_TEMP/bench" gate --base-ref 'HEAD^1' -o rbbench-out || status=$?
            if [ "$status" -ne 3 ]; then
              exit "$status"
            fi
            echo "::warning title=rbbench::Attempt $attempt was inconclusive."
          done
          echo "::error title=rbbench::No verdict, which is neither a pass nor a regression. The summary says why; run the job again."
          exit 3

      - name: Keep the report and junit.xml
        if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v7
        with:
          name: rbbench-${{ github.run_attempt }}
          path: rbbench-out
