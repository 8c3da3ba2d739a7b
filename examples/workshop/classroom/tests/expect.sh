# shellcheck shell=bash
# What the workshop's own tests share. Each works under build/, and leaves a learner's files alone.

problems=0
checks=0

expect() { # WHAT GOT WANTED
  checks=$((checks + 1))
  [[ $2 == "$3" ]] && return
  problems=$((problems + 1))
  printf 'FAILED: %s\n-- got:\n%s\n-- wanted:\n%s\n' "$1" "$2" "$3"
}

expect_in() { # WHAT GOT WORDS
  if [[ $2 == *"$3"* ]]; then expect "$1" "$3" "$3"; else expect "$1" "$2" "... $3 ..."; fi
}

# The first stage that `make workshop` finds unsolved, or "none", or else why it could not tell.
first_unsolved() { # [FOLDER]
  local output
  output=$(make -s workshop ${1+"MINE=$1"} 2>&1) && { echo none; return; }
  grep -oP '^NOT YET  stage \K\d' <<<"$output" || echo "$output"
}

sums_of() { (cd "$1" && find . -type f -exec cksum {} + | sort); }

report() { # NAME
  echo "$1: $((checks - problems)) passed, $problems failed"
  ((problems == 0))
}
