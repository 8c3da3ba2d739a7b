# Replaces functions with those of the same name in another file. Fails if it cannot find one.
# Usage: awk -f functions.awk -f put-back.awk -v names="A::f A::g" -v from=OTHER_FILE <FILE

function has_parameters(text) { return between(code_of(text), FIRST, BODY) !~ /\( *(void)? *\)/ }

{ source = source $0 "\n" }

END {
  other = text_of(from)
  if (source ~ /\r\n/) gsub(/\n/, "\r\n", other)
  for (i = split(names, name); i > 0; i--) {
    if (!find(other, name[i], 0)) continue
    definition = between(other, FIRST, LAST)
    wanted = has_parameters(other) # There are two functions named run().
    LAST = 0
    do {
      if (!find(source, name[i], LAST)) exit 1
    } while (has_parameters(source) != wanted)
    source = with_part(source, FIRST, LAST, definition)
  }
  printf "%s", source
}
