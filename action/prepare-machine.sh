#!/usr/bin/env bash
# Installs what the scenarios need on a runner, and names the JDK, the guest's cache and the shard.
set -euo pipefail

as_root=()
[[ $EUID == 0 ]] || as_root=(sudo)

packages=(elfutils gcc gdb iproute2 libc6-dev libfabric1 nftables)
if [[ $RDMA != off ]]; then
  packages+=(busybox-static ibverbs-providers qemu-system-x86)
  # Runners have the device, but their user may not open it.
  if [[ -e /dev/kvm && ! -w /dev/kvm ]]; then
    echo 'KERNEL=="kvm", MODE="0666"' | "${as_root[@]}" tee /etc/udev/rules.d/99-comms-kvm.rules
    "${as_root[@]}" udevadm control --reload-rules
    "${as_root[@]}" udevadm trigger --name-match=kvm
    "${as_root[@]}" udevadm settle
  fi
fi
"${as_root[@]}" apt-get update -qq
"${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${packages[@]}"

# The plugin checks a cached guest itself. This key only decides when GitHub saves a newer one.
key=$({
  dpkg-query -W "${packages[@]}"
  apt-cache policy linux-image-generic linux-image-amd64 | grep Candidate || true
  # A guest that was saved under KVM is good only for such a processor and kernel.
  [[ ! -e /dev/kvm ]] || { grep -Em2 '^(model name|flags)' /proc/cpuinfo && uname -r; }
  find "$GITHUB_ACTION_PATH/testkit" -path '*/src/main/*' -type f -print0 | sort -z | xargs -0 cat
} | sha256sum)
java_home=$("$GITHUB_ACTION_PATH/action/java-home.sh")
share=${SHARD//[^0-9\/]/}
{
  echo "java-home=$java_home"
  echo "cache-key=comms-guest-${key:0:16}"
  echo "shard-name=${share/\//-of-}"
} >>"$GITHUB_OUTPUT"
