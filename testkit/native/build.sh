#!/bin/sh
# build.sh DIRECTORY [FLAG...]: compiles libcomms-gpu.so and comms-rank into the directory, unless they are up to date.
# They run on glibc 2.29, whichever glibc builds them. CC names the compiler.
set -eu
mkdir -p "$1"
out=$(cd "$1" && pwd)
shift
cd "$(dirname "$0")"
cc=${CC:-cc}

if ! command -v "${cc%% *}" >/dev/null; then
  echo "[ERROR] Building comms needs a C compiler, and there is no $cc: run 'sudo apt-get install gcc libc6-dev', or set CC" >&2
  exit 1
fi
case $($cc -dumpmachine) in
  x86_64*linux*) ;;
  *)
    echo "[WARNING] The simulated GPU is for Linux on x86-64, so this build of comms has none" >&2
    exit 0
    ;;
esac
if [ -e "$out/comms-rank" ] && [ -e "$out/libcomms-gpu.so" ] && [ -z "$(find . ../include -newer "$out/comms-rank")" ]; then
  exit 0
fi

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# Linking against these empty libraries gives the symbols that an old glibc has.
for map in glibc/*.map; do
  name=$(basename "$map" .map)
  grep -v '^#' "$map" | grep -o '[a-z_]*;' | sed -n 's/\(..*\);/void \1(void) {}/p' |
    $cc -x c -shared -fPIC -fno-builtin -nostdlib -Wl,-soname,"$name" -Wl,--version-script,"$map" -o "$work/$name" -
done

set -- -std=gnu11 -O2 -fPIC -fvisibility=hidden -fno-strict-aliasing -U_FORTIFY_SOURCE -include glibc/first.h -I. -I../include \
  -Wall -Wextra -Wshadow -Wconversion -Wstrict-prototypes -Werror \
  -Wl,-z,defs -Wl,-z,now -Wl,--no-as-needed "$work/libpthread.so.0" "$work/libdl.so.2" "$@"
$cc "$@" -shared -Wl,-soname,libcomms-gpu.so -Wl,-Bsymbolic -o "$work/libcomms-gpu.so" gpu/*.c elf/*.c
# shellcheck disable=SC2016 # The loader expands it.
$cc "$@" -Wl,-rpath,'$ORIGIN' -Wl,--wrap,__libc_start_main -o "$work/comms-rank" rank/*.c elf/file.c glibc/start.c "$work/libcomms-gpu.so"
cp -f "$work/libcomms-gpu.so" "$work/comms-rank" "$out"
