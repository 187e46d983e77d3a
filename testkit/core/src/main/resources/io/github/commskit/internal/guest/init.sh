#!/bin/busybox sh
# shellcheck shell=dash
# Process 1 of a guest: loads the modules, then obeys the control port until that closes.
/bin/busybox --install -s /bin
mount -t proc proc /proc
mount -t sysfs sysfs /sys
mount -t devtmpfs devtmpfs /dev
# libfabric reads this twice in every process, which takes seconds under emulation.
mount -o bind /dev/null /proc/kallsyms
mkdir /dev/shm /dev/pts
mount -t tmpfs shm /dev/shm
mount -t devpts devpts /dev/pts
ln -s /proc/self/fd /dev/fd
ln -s fd/0 /dev/stdin
ln -s fd/1 /dev/stdout
ln -s fd/2 /dev/stderr
for module in /modules/*; do
  insmod "$module"
done
rm -r /modules
ip link set lo up

# The driver adds its ports in the background.
for _ in $(seq 100); do
  set -- /dev/vport*p1
  if [ -e "$1" ]; then
    # A port can be opened only once.
    sh 0<>"$1" 1>&0 2>&0
    poweroff -f
  fi
  sleep 0.1
done
echo "the kernel found no virtio-serial port"
poweroff -f
