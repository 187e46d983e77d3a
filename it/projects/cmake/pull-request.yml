name: comms
on:
  push:
    branches: [main]
  pull_request:
jobs:
  verify:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
      - run: cmake -B build -DCMAKE_BUILD_TYPE=RelWithDebInfo && cmake --build build
      - id: base
        uses: actions/cache/restore@v5
        with:
          path: baseline.json
          key: comms-report-${{ github.event.pull_request.base.sha || github.event.before }}
      - uses: OWNER/NAME@REF # this repository
        with:
          arguments: -Dcomms.command=build/my_rank
          baseline: ${{ steps.base.outputs.cache-matched-key && 'baseline.json' || '' }}
      - id: keep
        if: ${{ !cancelled() && github.event_name == 'push' }}
        run: |
          cp target/comms-reports/comms-report.json baseline.json
          jq -e '.error == null and all(.scenarios[]; .verdict != "error")' baseline.json
      - if: ${{ !cancelled() && steps.keep.outcome == 'success' }}
        uses: actions/cache/save@v5
        with:
          path: baseline.json
          key: comms-report-${{ github.sha }}
