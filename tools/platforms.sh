#!/usr/bin/env bash
# Checks that the core gives the same results on Windows, under Wine, and on 64-bit Arm, under qemu.
# It needs fogs built in this checkout (Rscript tools/test.R), and from Debian:
#   g++-mingw-w64-x86-64-posix wine wine64 g++-aarch64-linux-gnu qemu-user
# An argument names a folder that keeps the objects, so that a rerun compiles only what has changed.
set -euo pipefail

work=${1:-$(mktemp -d)}
[[ $# -gt 0 ]] || trap 'rm -rf "$work"' EXIT
mkdir -p "$work"
eigen=$(Rscript -e "cat(system.file('include', package = 'RcppEigen'))")
flags="-std=gnu++17 -O2 -DNDEBUG -pthread -Isrc/core -isystem $eigen"

# Builds the driver and the core as $work/NAME.exe: build NAME COMPILER [FLAGS]
build() {
  make --silent --jobs="${JOBS:-2}" --file=- <<RULES
objects := \$(patsubst %.cpp,$work/$1/%.o,tools/platforms.cpp \$(wildcard src/core/*/*.cpp))
$work/$1.exe: \$(objects) ; $2 -static -pthread -o \$@ \$^
$work/$1/%.o: %.cpp ; mkdir -p \$(@D) && $2 $flags ${3:-} -MMD -MP -c -o \$@ \$<
-include \$(objects:.o=.d)
RULES
}

echo "This machine"
g++ $flags -o "$work/native" tools/platforms.cpp src/core/*/*.o
"$work/native" write "$work/expected"

# Debian's MinGW is patched to make no aligned vector move, and that of Rtools may not be. So the
# macros that replace those moves are tried on the native compiler, which makes many.
aligned_moves() {
  g++ $flags "$@" -c -o "$work/simd.o" src/core/base/simd.cpp
  objdump -d "$work/simd.o" | grep -cE 'vmov(ap|dqa)' || true
}
without=$(aligned_moves) with=$(aligned_moves -D_WIN64)
echo "Aligned vector moves: $without, and $with as for Windows"
[[ $without -gt 0 && $with -eq 0 ]]

echo "Windows"
build windows x86_64-w64-mingw32-g++-posix "-mfpmath=sse -msse2 -mstackrealign"
WINEPREFIX="$work/wine" WINEDEBUG=-all wine "$work/windows.exe" read "$work/expected"

echo "64-bit Arm"
build arm aarch64-linux-gnu-g++ -Wno-psabi
qemu-aarch64 "$work/arm.exe" read "$work/expected"
