name: CI

on:
  push:
    branches: [main]
  pull_request:
  schedule:
    - cron: "17 3 * * 1"

permissions:
  contents: read

jobs:
  tests:
    runs-on: ubuntu-24.04
    timeout-minutes: 120
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0 # The tests build the release from the history.
      - uses: actions/setup-java@v5
        with:
          distribution: temurin
          java-version: 17
          cache: maven
      - uses: mamba-org/setup-micromamba@v3
      - run: .ci/run ${{ github.event_name == 'schedule' && '-Psweeps' || '' }}
        env:
          COMMS_DEBIAN_MIRROR: ${{ vars.DEBIAN_MIRROR }} # for Docker 20.10
          COMMS_KVM: auto

  action:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        shard: [1/2, 2/2]
    steps:
      - uses: actions/checkout@v5
      - uses: ./
        with:
          working-directory: it/projects/reference
          shard: ${{ matrix.shard }}
          arguments: -Dcomms.knownFailures=verbs.error-sweep@ofi-verbs=leak # libfabric's own
