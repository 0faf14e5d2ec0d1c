# Copy to .github/workflows/rbbench-soak.yml. It expects your benchmark's module in
# bench/, with rbbench as a git submodule: see rbbench's docs/guides/go.md.
name: rbbench soak

on:
  schedule:
    - cron: "17 2 * * *"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  soak:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    strategy:
      fail-fast: false # one shard's failure must not stop the others
      matrix:
        shard: [1, 2, 3, 4]
    steps:
      - uses: actions/checkout@v7
        with:
          submodules: true
          persist-credentials: false

      - uses: actions/setup-go@v7
        with:
          go-version-file: bench/go.mod
          cache-dependency-path: bench/go.sum

      - name: Build
        run: go build -C bench -o "$RUNNER_TEMP/bench" .

      # Each night starts a million seeds after the last.
      - name: Soak
        env:
          SHARD: ${{ matrix.shard }}/${{ strategy.job-total }}
        run: |
          "$RUNNER_TEMP/bench" soak --time 30m --shard "$SHARD" --seed "${GITHUB_RUN_NUMBER}000000" -o shard

      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v7
        with:
          name: shard-${{ matrix.shard }}
          path: shard
          overwrite: true # when the job is run again

  report:
    needs: soak
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v7
        with:
          submodules: true
          persist-credentials: false

      - uses: actions/setup-go@v7
        with:
          go-version-file: bench/go.mod
          cache-dependency-path: bench/go.sum

      - name: Build
        run: go build -C bench -o "$RUNNER_TEMP/bench" .

      - uses: actions/download-artifact@v8
        with:
          pattern: shard-*
          path: shards

      # report exits 0 whatever it renders, so the verdict is read from soak.json.
      - name: Merge
        run: |
          "$RUNNER_TEMP/bench" report shards -o rbbench-soak
          cat rbbench-soak/soak.md >> "$GITHUB_STEP_SUMMARY"
          jq -e '.verdict == "pass"' rbbench-soak/soak.json

      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v7
        with:
          name: rbbench-soak-${{ github.run_attempt }}
          path: rbbench-soak
