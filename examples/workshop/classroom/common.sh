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

# The names of the exercises that begin so: "09" gives "09_dangling", and "" gives them all. It goes
# by the checks, because a learner may have left other files beside the exercises.
exercises_named() {
  basename -s .hpp examples/exercises/checks/[0-9]*.hpp | grep "^${1%.cpp}" ||
    die "No exercise is named $1. See examples/exercises/README.md."
}

# The file that has an exercise as nobody has touched it. Version 0.2.0 had learners edit the
# shipped file itself, so for its exercises there is a second copy.
original_of() {
  local spare=examples/exercises/originals/$1.txt
  [[ -f $spare ]] && echo "$spare" || echo "examples/exercises/$1.cpp"
}

# The names of a part's stages, such as 3_deadlines.
stages_of_part() {
  if [[ $1 == 1 ]]; then
    grep -o '^[0-9][^ ]*' examples/workshop/hints.txt | uniq
  else
    find examples/workshop/events/start -name '[0-9]*' -printf '%f\n' | sort -n | cut -d . -f 1
  fi
}

# Which part the learner means, by what they typed or else by what they last checked: "exercises",
# 1 or 2. The Makefile sets MY_NOTES.
part_meant() {
  local last
  last=$(cat "$MY_NOTES/working-on" 2>/dev/null) || last=exercises
  [[ ${PART:-1} == [12] ]] || die "The workshop has PART=1 and PART=2."
  if [[ $ONLY_THIS ]]; then
    echo exercises
  elif [[ ${STAGE:-} && $last == exercises ]]; then
    echo "${PART:-1}"
  else
    echo "${PART:-$last}"
  fi
}

stage_named() { # PART STAGE
  local name
  for name in $(stages_of_part "$1"); do
    [[ $2 != "$name" && $2 != "${name%%_*}" ]] || { echo "$name"; return; }
  done
  die "Part $1 has no stage $2: they are 1 to ${name%%_*}."
}
