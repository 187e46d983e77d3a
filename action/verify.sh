#!/usr/bin/env bash
# Runs the goal, then hands its summary and annotations to GitHub, whatever the verdict.
set -euo pipefail

version=$(sed -n 's|^  <version>\(.*\)</version>|\1|p' "$GITHUB_ACTION_PATH/pom.xml")
words=$(tr '\n' ' ' <<<"${ARGUMENTS:-}" | xargs -r printf '%s\n')
arguments=()
[[ -z $words ]] || mapfile -t arguments <<<"$words"

status=0
mvn -B -ntp "io.github.commskit:comms-maven-plugin:$version:verify" \
  "-Dcomms.rdma=$RDMA" "-Dcomms.strict=$STRICT" "-Dcomms.shard=$SHARD" "${arguments[@]}" || status=$?

find . -path '*/comms-reports/summary.md' -exec cat {} + >>"$GITHUB_STEP_SUMMARY"
find . -path '*/comms-reports/annotations.txt' -exec cat {} +
exit "$status"
