#!/usr/bin/env bash
# Prints the job's own JDK if that is 17 or newer, and else the runner's JDK 17.
set -euo pipefail

own=${JAVA_HOME:-$(dirname "$(dirname "$(realpath "$(command -v java || echo java)")")")}
version=$(sed -n 's/^JAVA_VERSION="\([0-9]*\).*/\1/p' "$own/release" 2>/dev/null || true)
if ((${version:-0} >= 17)); then
  echo "$own"
else
  echo "${JAVA_HOME_17_X64:?comms needs JDK 17 or newer; add actions/setup-java before this action}"
fi
