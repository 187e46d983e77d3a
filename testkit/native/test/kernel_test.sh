#!/bin/sh
# kernel_test.sh DIRECTORY NCCL PORT FLAG...: runs all that the kernel's stand-in serves, on the libcomms-gpu.so in the
# directory. Of three ranks on loopback, two share memory.
set -eu
out=$1
nccl=$2
export MASTER_PORT="$3" MASTER_ADDR=127.0.0.1 WORLD_SIZE=3 LOCAL_RANK=0 NCCL_SOCKET_IFNAME=lo NCCL_RAS_ENABLE=0
shift 3
cc "$@" -o "$out/collectives" "$(dirname "$0")/../../../it/ranks/gpu/collectives.c" "$out/libcomms-gpu.so" "$nccl" \
  -Wl,-rpath,"$out:$(dirname "$nccl")" -Wl,--allow-shlib-undefined

# NCCL is not instrumented, so the sanitizers would misjudge its own memory and threads.
export ASAN_OPTIONS=detect_leaks=0 TSAN_OPTIONS=ignore_noninstrumented_modules=1 UBSAN_OPTIONS=halt_on_error=1
# Older sanitizers fail at random where addresses have many random bits.
if setarch -R true; then set -- setarch -R; else set --; fi
ranks=
for rank in 0 1 2; do
  RANK=$rank NCCL_HOSTID=host-$((rank / 2)) timeout 100 "$@" "$out/collectives" &
  ranks="$ranks $!"
done
status=0
for rank in $ranks; do
  wait "$rank" || status=1
done
exit $status
