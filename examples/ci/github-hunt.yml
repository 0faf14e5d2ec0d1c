# Copy to .github/workflows/rbbench-hunt.yml. It expects your benchmark's module in
# bench/, with rbbench as a git submodule: see rbbench's docs/guides/go.md.
name: rbbench hunt

on:
  schedule:
    - cron: "43 2 * * *"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  hunt:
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

      # No key is ever the same, so this brings the newest archive, if there is one.
      - uses: actions/cache/restore@v5
        with:
          path: archive.json.gz
          key: hunt-archive-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: hunt-archive-

      - name: Hunt
        env:
          SHARD: ${{ matrix.shard }}/${{ strategy.job-total }}
        run: |
          "$RUNNER_TEMP/bench" hunt --time 30m --budget 16.6ms --shard "$SHARD" --resume archive.json.gz -o shard

      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v7
        with:
          name: shard-${{ matrix.shard }}
          path: shard
          overwrite: true # when the job is run again

  report:
    needs: hunt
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

      - name: Merge
        run: |
          "$RUNNER_TEMP/bench" report shards -o rbbench-hunt
          cat rbbench-hunt/soak.md >> "$GITHUB_STEP_SUMMARY"
          cp rbbench-hunt/archive.json.gz .

      - uses: actions/cache/save@v5
        with:
          path: archive.json.gz
          key: hunt-archive-${{ github.run_id }}-${{ github.run_attempt }}

      # report exits 0 whatever it renders, so the verdict is read from soak.json.
      - name: Judge
        run: jq -e '.verdict == "pass"' rbbench-hunt/soak.json

      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v7
        with:
          name: rbbench-hunt-${{ github.run_attempt }}
          path: rbbench-hunt
