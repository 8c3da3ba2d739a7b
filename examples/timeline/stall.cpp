#include "stall.hpp"

namespace timeline {
namespace {

// A function's first and last line seldom hold more than a brace.
Lines without_braces(Lines lines, const Source& source) {
  if (lines.first >= lines.last || lines.last > std::ssize(source.lines)) return lines;
  const auto text = source.lines.begin();
  const std::string& last = text[lines.last - 1];
  if (last.find('}') == last.find_first_not_of(" \t")) --lines.last;
  if (lines.first < lines.last && text[lines.first - 1].ends_with('{')) ++lines.first;
  return lines;
}

// If `to` does not come later in the same function, the program may have gone anywhere in it.
Lines between(const Call& from, const Call& to) {
  const bool is_onward =
      from.body.first == to.body.first && from.address < to.address && from.line <= to.line;
  return is_onward ? Lines{from.line, to.line} : to.body;
}

std::string where(Lines lines) {
  if (lines.first == lines.last) return join("on line ", lines.first);
  return join("somewhere in lines ", lines.first, " to ", lines.last);
}

}  // namespace

Stall find_stall(const Level& level, const Report& after, const Source& source) {
  std::vector<Call> calls = source.calls_in(after).own;
  // Before a call, the program was in the caller.
  if (after.kind == Report::Kind::Call && !calls.empty()) calls.pop_back();
  const std::vector<Call> before =
      after.landmark != 0 ? source.calls_at(after.landmark) : level.above;

  Lines lines;
  if (calls.size() > level.below.size()) {
    // g++ may put a return down to the head of the last `for`.
    if (after.kind == Report::Kind::Returns) calls.back().line = calls.back().body.last;
    lines = before.empty() ? calls.back().body : between(before.back(), calls.back());
    if (after.kind == Report::Kind::Slept) lines = {calls.back().line, calls.back().line};
  } else if (after.landmark == 0 && !before.empty()) {  // It was not seen in there again.
    calls = level.below;
    calls.insert(calls.end(), before.begin(), before.end());
    lines = calls.back().body;
  }
  if (lines.first == 0) return {};

  lines = without_braces(lines, source);
  calls.back().line = lines.first;
  const int line = calls[level.below.size()].line;
  const std::string inside = join("on line ", line, ", inside ", calls.back().function, ' ');
  return {calls, lines, line,
          ", " + (calls.size() > level.below.size() + 1 ? inside : "") + where(lines)};
}

}  // namespace timeline
