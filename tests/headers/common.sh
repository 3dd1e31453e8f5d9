# shellcheck shell=bash disable=SC2034
# Sourced by the scripts here, each of which takes a scratch folder. Goes there, and writes the two files into it.
set -euo pipefail
export LC_ALL=C CC=${CC:-cc} CXX=${CXX:-c++}
here=$(cd "$(dirname "$0")" && pwd)
project=$(cd "$here/../.." && pwd)
rm -rf "${1:?}"
mkdir -p "$1"
cd "$1"
cmake -D OUT="$PWD/two-files" -P "$project/cmake/amalgamate.cmake"

fail() {
    echo "$*" >&2
    exit 1
}
