#!/usr/bin/env bash
# Runs the goal, then hands its summary and annotations to GitHub, whatever the verdict.
set -euo pipefail

version=$(sed -n 's|^  <version>\(.*\)</version>|\1|p' "$GITHUB_ACTION_PATH/pom.xml")
words=$(tr '\n' ' ' <<<"${ARGUMENTS:-}" | xargs -r printf '%s\n')
arguments=()
[[ -z $words ]] || mapfile -t arguments <<<"$words"
[[ -z ${BASELINE:-} ]] || arguments+=("-Dcomms.baseline=$BASELINE")

# Reports of an earlier step must not be taken for this one's.
started=$(mktemp)
trap 'rm -f "$started"' EXIT
written() {
  find . -regex ".*/comms-reports/\([^/]*/\)?$1" -newer "$started" -exec cat {} +
}

status=0
mvn -B -ntp "io.github.commskit:comms-maven-plugin:$version:verify${EXECUTION:+@$EXECUTION}" \
  "-Dcomms.rdma=$RDMA" "-Dcomms.strict=$STRICT" "-Dcomms.shard=$SHARD" "${arguments[@]}" || status=$?

summary=$(written summary.md)
echo "${summary:-comms wrote no report; see the log of this step.}" >>"$GITHUB_STEP_SUMMARY"
# Maven may end without a line break, and a workflow command must start a line.
echo
written annotations.txt
# A cache entry cannot be replaced, so one with no guest in it would stay.
if compgen -G "$HOME/.cache/comms/guests/*/snapshot" >/dev/null; then
  echo guest=true >>"$GITHUB_OUTPUT"
fi
exit "$status"
