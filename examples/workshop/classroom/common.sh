# shellcheck shell=bash disable=SC2034
# What the scripts that work on a learner's folder share. They are all run from the top folder.

loop_files=(event_loop.cpp timer_queue.hpp timer_queue.cpp poller.cpp)

die() {
  printf '%s\n' "$@" >&2
  exit 1
}

is_own() { [[ $1 && $(realpath -m -- "$1") == "$(realpath -m examples/workshop/mine)" ]]; }

# Only the learner's own folder is ever made. Any other that is not there has been misspelt.
open_folder() {
  ! is_own "$1" || mkdir -p "$1"
  [[ -d $1 ]] || die "There is no folder named \"$1\"."
}
