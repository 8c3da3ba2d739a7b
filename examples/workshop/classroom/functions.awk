# Finds the definitions of functions in a learner's C++, however it is laid out.

function text_of(file,    line, text) {
  while ((getline line <file) > 0) text = text line "\n"
  close(file)
  return text
}

function blanked(text) {
  gsub(/[^\n]/, " ", text)
  return text
}

# The length of the comment, literal or directive with which `text` begins.
function length_of_token(text,    end) {
  if (text ~ /^\/\*/) return index(substr(text, 3) "*/", "*/") + 3
  if (match(text, /^R"[^(\n]*\(/)) {
    end = ")" substr(text, 3, RLENGTH - 3) "\""
    return index(text end, end) + length(end) - 1
  }
  if (text ~ /^#[ \t]*if[ \t]+0/ && match(text, /\n[ \t]*#[ \t]*e(ndif|lse|lif)/)) return RSTART
  match(text, /^((\/\/|#)(\\\r?\n|[^\n])*|"(\\.|[^"\\\n])*"|'(\\.|[^'\\\n])*'|[0-9][0-9A-Za-z']*|.)/)
  return RLENGTH
}

# The same text with those blanked, so that each brace that is left is a real one. Numbers go too,
# for the quote in 1'000 begins nothing.
function code_of(text,    code, size) {
  while (match(text, /\/\/|\/\*|R"|["'#0-9]/)) {
    code = code substr(text, 1, RSTART - 1)
    text = substr(text, RSTART)
    size = length_of_token(text)
    code = code blanked(substr(text, 1, size))
    text = substr(text, size + 1)
  }
  code = code text
  gsub(/[\t\r\n]/, " ", code)
  return code
}

function closing_brace(code, place,    depth, letter) {
  for (; place <= length(code); place++) {
    letter = substr(code, place, 1)
    if (letter == "{") depth++
    if (letter == "}" && --depth == 0) return place
  }
  return 0
}

# Looks for the definition of a name such as "EventLoop::run", after the place `from`. If it is
# there, it runs from FIRST to LAST, and its body opens at BODY.
function find(text, name, from,    code, before) {
  code = code_of(text)
  sub(/::/, " *:: *", name)
  if (!match(substr(code, from + 1), name " *\\([^;{}()]*\\)[^;{}()]*[{]")) return 0
  BODY = from + RSTART + RLENGTH - 1
  before = substr(code, 1, BODY - 1)
  FIRST = match(before, /[^;{} ][^;{}]*$/)
  LAST = closing_brace(code, BODY)
  while (LAST && substr(code, LAST + 1) ~ /^ *catch/) LAST = closing_brace(code, LAST + 1)
  return LAST > 0
}

function between(text, first, last) { return substr(text, first, last - first + 1) }

function with_part(text, first, last, part) {
  return substr(text, 1, first - 1) part substr(text, last + 1)
}
