#!/bin/sh
# Usage: container.sh DIRECTORY QEMU-COMMAND...
# Hands this container's place on the network to a guest. Leaves its MAC, address and MTU in
# DIRECTORY/link.
set -eu
directory=$1
shift

read -r mac </sys/class/net/eth0/address
read -r mtu </sys/class/net/eth0/mtu
address=$(ip -brief -4 address show eth0)
address=${address#*UP}
echo "$mac $mtu $address" >"$directory/link"

# A bridge keeps for itself all frames to its ports' addresses, so eth0 gives up its own.
other=06${mac#??}
[ "$other" != "$mac" ] || other=0a${mac#??}
ip -batch - <<END
address flush dev eth0
link set eth0 address $other
tuntap add tap0 mode tap
link add bridge0 type bridge
link set tap0 mtu $mtu master bridge0 up
link set eth0 master bridge0
link set bridge0 up
END
exec "$@"
