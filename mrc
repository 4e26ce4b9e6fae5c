#!/usr/bin/env bash
# Runs the compiler, after setting up and building whatever is missing or out of date.
set -eu
root=$(readlink -f "${BASH_SOURCE[0]}")
root=${root%/*}

# Asking the build system would take longer than many a job. A folder's time shows that a file was added or removed.
is_current() {
  local stamp=$root/build/mrc.stamp built_in newer
  [[ -x $root/build/bin/mrc && -f $stamp && -d $root/.toolchain ]] || return
  IFS= read -r built_in <"$stamp" && [[ $built_in == "$root" ]] || return
  newer=$(find "$root"/{CMakeLists.txt,CMakePresets.json,environment.yml,cmake,compiler,grammar,runtime,stdlib} \
    -newer "$stamp" -print -quit) && [[ -z $newer ]]
}

is_current || "$root/scripts/setup"
exec "$root/build/bin/mrc" "$@"
