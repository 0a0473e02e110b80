# shellcheck shell=bash
# What release/tools and checker-worker/tools share. Each sets $cache before it provides anything.

fail() {
  printf '%s: %s\n' "$0" "$1" >&2
  exit 1
}

# provide NAME INSTALL...: runs INSTALL..., which makes $folder, unless that has succeeded before,
# and puts the folder's `bin` on PATH. NAME holds the versions, so changing one makes a new folder.
provide() {
  local folder=${cache:?}/$1
  if [[ ! -e $folder/complete ]]; then
    mkdir -p "$cache"
    (
      # macOS has no flock command. The lock lasts until this subshell ends.
      perl -e 'flock(STDIN, 2) or die $!' <&9
      [[ ! -e $folder/complete ]] || exit 0
      echo "$0: installing $1"
      rm -rf "$folder"
      "${@:2}" 9>&-
      touch "$folder/complete"
    ) 9>>"$folder.lock" >&2 </dev/null
  fi
  PATH=$folder/bin:$PATH
}

# conda_create PREFIX PACKAGE...
conda_create() {
  local conda
  conda=$(command -v micromamba || command -v conda) ||
    fail "install micromamba (https://mamba.readthedocs.io), which installs ${*:2}"
  "$conda" create --yes --quiet --prefix "$1" --override-channels --channel conda-forge "${@:2}"
}

# from_crates ARGUMENT...: for `cargo install`. Optimizing would cost more time than it ever saves.
from_crates() {
  CARGO_PROFILE_DEV_DEBUG=false CARGO_PROFILE_DEV_DEBUG_ASSERTIONS=false CARGO_TARGET_DIR=$folder/target \
    cargo install --quiet --locked --debug --root "$folder" "$@"
  rm -rf "$folder/target"
}
