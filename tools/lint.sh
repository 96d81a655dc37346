#!/usr/bin/env bash
# Style and static checks. Needs lintr, clang-format and clang-tidy, and fogs installed in .lib/.
# The argument `r` or `c++` chooses one language.
set -euo pipefail
export R_LIBS="$PWD/.lib:${R_LIBS:-}"

if [[ ${1:-r} == r ]]; then
  Rscript tools/layers.R
  Rscript -e 'found <- lintr::lint_dir(pattern = "[.]R(md)?$"); print(found); quit(status = length(found) > 0)'
fi
[[ ${1:-c++} == c++ ]] || exit 0

find src tools -name '*.h' -o -name '*.cpp' ! -name RcppExports.cpp | xargs clang-format --dry-run --Werror

include() { Rscript -e "cat(system.file('include', package = '$1'))"; }
flags=(-std=c++17 -DNDEBUG -Isrc/core -isystem "$(include RcppEigen)")
bindings=(-isystem "$(include Rcpp)" -isystem "$(Rscript -e 'cat(R.home("include"))')")
warnings=(g++ -fsyntax-only -Wall -Wextra -Werror "${flags[@]}")

# The core compiles without R's headers.
find src/core tools -name '*.cpp' | xargs -P "$(nproc)" -n 1 "${warnings[@]}"
find src -maxdepth 1 -name '*.cpp' ! -name RcppExports.cpp |
  xargs -P "$(nproc)" -n 1 "${warnings[@]}" "${bindings[@]}"
find src -name '*.cpp' ! -name RcppExports.cpp |
  xargs -P "$(nproc)" -I {} clang-tidy --quiet {} -- "${flags[@]}" "${bindings[@]}" 2> >(grep -v 'generated\.$' >&2)
