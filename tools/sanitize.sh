#!/usr/bin/env bash
# Runs the tests under g++'s sanitizers, on Linux: `address` (with UBSan) or `thread`.
# A second argument filters the test files.
set -euo pipefail

case "${1:-address}" in
  address) checks=address,undefined runtime=libasan.so filter=${2:-.} ;;
  thread) checks=thread runtime=libtsan.so filter=${2:-'paper|moments|gl|windows|stream|predict|whiteness|growth'} ;;
  *) echo "Usage: tools/sanitize.sh address|thread [filter]" >&2 && exit 2 ;;
esac

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cp -r DESCRIPTION NAMESPACE R src inst tests tools "$work"
libraries="$PWD/.lib:${R_LIBS:-}"
cd "$work"
mkdir library
cat > Makevars <<FLAGS
CXX17FLAGS = -O1 -g1 -UNDEBUG -D_GLIBCXX_ASSERTIONS -fsanitize=$checks -fno-sanitize-recover=all
LDFLAGS += -fsanitize=$checks
FLAGS
export R_LIBS="$work/library:$libraries" MAKEFLAGS=${MAKEFLAGS:--j2} NOT_CRAN=true FOGS_SANITIZER=$checks
R_MAKEVARS_USER=$work/Makevars R CMD INSTALL --preclean --no-docs --no-test-load -l library .
nm -D library/fogs/libs/fogs.so | grep -E '__[at]san_init' > /dev/null ||
  { echo "The package was built without the sanitizer." >&2 && exit 1; }

# R itself is not instrumented, so the runtime must load first. R frees little at exit.
export ASAN_OPTIONS=detect_leaks=0 UBSAN_OPTIONS=print_stacktrace=1 OPENBLAS_NUM_THREADS=1
export TSAN_OPTIONS="halt_on_error=1 die_after_fork=0 report_signal_unsafe=0"
preload="$(g++ -print-file-name=$runtime) $(g++ -print-file-name=libstdc++.so)"
R CMD setarch -R env LD_PRELOAD="$preload" "$(R RHOME)/bin/exec/R" --no-echo -e "
  Sys.unsetenv('LD_PRELOAD')
  testthat::test_dir('tests/testthat', '$filter', 'check', package = 'fogs', load_package = 'installed')"
