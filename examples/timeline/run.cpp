#include "run.hpp"

#include <regex>

namespace timeline {
namespace {

// How each line of the trace begins, and what to tell the reader. $1 and $2 come from the pattern.
struct Phrase {
  std::regex pattern;
  Kind kind;
  const char* state;
  const char* sentence;
};

const std::vector<Phrase> phrases{
    {std::regex{"added, (waits for the next pass)"}, Kind::Added, "ready",
     "is added, and is ready for the next pass. No callback runs yet."},
    {std::regex{"added, (.*)"}, Kind::Added, "waiting", "is added. It $1."},
    {std::regex{"slept (.*), woken by (.*)"}, Kind::Slept, "",
     "slept in the kernel for $1, using no CPU, and was woken by $2."},
    {std::regex{"woken by (.*)"}, Kind::Woken, "ready",
     "is woken by $1, and joins the queue of ready events."},
    {std::regex{"ticked, (done)"}, Kind::Ticked, "running",
     "is ticked, and answers that it is done."},
    {std::regex{"ticked, (waits for the next pass)"}, Kind::Ticked, "ready",
     "is ticked, and asks for another turn in the next pass."},
    {std::regex{"ticked, (.*)"}, Kind::Ticked, "waiting", "is ticked, and is not done. It now $1."},
    {std::regex{"(trigger)"}, Kind::Trigger, "running",
     "is triggered: its callback runs, and nothing else can until it returns."},
    {std::regex{"(cancelled)"}, Kind::Cancelled, "ready",
     "is cancelled. No more of its callbacks will run; only its cleanup is left."},
    {std::regex{"threw: (.*)"}, Kind::Threw, "running", "throws, which ends this event only: $1"},
    {std::regex{"(cleanup)"}, Kind::Cleanup, "over", "is cleaned up, and the loop lets go of it."},
    {std::regex{"held the loop for (.*):.*"}, Kind::Held, "running",
     "held the loop for $1. Whatever came due meanwhile is late."}};

}  // namespace

void Run::add_line(std::string_view text) {
  if (steps.size() >= max_steps) {
    ++lines_left_out;
    return;
  }
  const std::string line{text.substr(0, 1000)};  // std::regex recurses once for each letter.
  const auto printed = [&](const std::string& output) {
    Step step = steps.empty() ? Step{Kind::Printed} : steps.back();
    step.kind = Kind::Printed;
    step.detail = output;
    step.sentence = "The program prints: " + output;
    steps.push_back(step);
  };

  // What comes before the time is output with no newline. With a "[name]" it is a worker's trace.
  static const std::regex columns{
      R"((?!\[)(.*?) *(\d{1,12}\.\d+) ms \| ( *)loop (\d{1,9}) +\| pass (\d{1,9})\d* *\| (#\d+)?(.*?) *\| (.*))"};
  std::smatch column;
  if (!std::regex_match(line, column, columns)) return printed(line);
  if (column.length(1) > 0) printed(column[1]);

  const std::string loop_name = "loop " + column.str(4);
  Lane lane{loop_name, std::stoi(column[4]), static_cast<int>(column.length(3)) / 2, true};
  const std::size_t loop = lane_of(loop_name, lane);
  lane.name = column.str(6) + column.str(7);
  lane.is_loop = false;
  const std::size_t where = column[6].matched ? lane_of(loop_name + column.str(6), lane) : loop;

  const std::string what = column[8];
  for (const Phrase& phrase : phrases) {
    std::smatch part;
    if (!std::regex_match(what, part, phrase.pattern)) continue;
    const std::string subject = column[6].matched ? "“" + lane.name + "”" : "Loop " + column.str(4);
    steps.push_back({phrase.kind, std::stod(column[2]), std::stoi(column[5]), where, loop,
                     phrase.state, part[1], subject + ' ' + part.format(phrase.sentence)});
    return;
  }
}

std::size_t Run::lane_of(const std::string& key, const Lane& lane) {
  const auto [entry, is_new] = lane_by_key_.emplace(key, lanes.size());
  if (is_new) lanes.push_back(lane);
  return entry->second;
}

std::string markup(std::string_view text, std::size_t letters) {
  std::string safe;
  for (const char byte : text) {
    const auto code = static_cast<unsigned char>(byte);
    const bool begins_a_letter = (code & 0xC0U) != 0x80U;  // In UTF-8.
    if (begins_a_letter && letters-- == 0) return safe + "…";
    if (std::string_view{"<>&\"'"}.find(byte) != std::string_view::npos) {
      safe += "&#" + std::to_string(code) + ';';
    } else {
      safe += code < ' ' ? ' ' : byte;
    }
  }
  return safe;
}

}  // namespace timeline
