# Brings a loop that was begun with version 0.2.0 up to date, and leaves any other as it is. Every
# line keeps its number. Usage: awk -f functions.awk -f migrate.awk <FILE

# It was the learner's to write, and is now the library's.
function without_wind_down(text) {
  while (find(text, "EventLoop::wind_down", 0)) {
    text = with_part(text, FIRST, LAST, blanked(between(text, FIRST, LAST)))
  }
  return text
}

function knows_of_wind_down(text) { return code_of(between(text, BODY, LAST)) ~ /wind_down_/ }

# The event that does the winding down must hear when another ends ...
function with_new_remove(text) {
  if (!find(text, "EventLoop::remove", 0) || knows_of_wind_down(text)) return text
  return with_part(text, BODY, BODY, "{ if (wind_down_) { wind_down_->wake(); }")
}

# ... and is not itself one that the program waits for.
function with_new_pending(text,    place, event) {
  if (!find(text, "EventLoop::pending", 0) || knows_of_wind_down(text)) return text
  if (!match(between(code_of(text), BODY, LAST), /[( ][A-Za-z_]+ *-> *active *\(/)) return text
  place = BODY + RSTART
  match(substr(text, place), /[A-Za-z_]+/)
  event = substr(text, place, RLENGTH)
  return with_part(text, place, place - 1, event " != wind_down_ && ")
}

{ source = source $0 "\n" }

END { printf "%s", with_new_pending(with_new_remove(without_wind_down(source))) }
