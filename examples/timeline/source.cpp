#include "source.hpp"

#include <filesystem>
#include <utility>

#include "eventloop/support/text.hpp"
#include "words.hpp"

namespace timeline {
namespace {

bool has(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

std::string without_template_arguments(std::string name) {
  for (auto close = name.find('>'); close != std::string::npos; close = name.find('>')) {
    const std::size_t open = std::min(name.rfind('<', close), close);
    name.erase(open, close - open + 1);
  }
  return name;
}

// "void (anonymous namespace)::Job<int>::greet[abi:cxx11](int)" is "Job::greet()".
std::string short_name(const std::string& full_name) {
  std::string name = without_template_arguments(full_name);
  if (has(name, "operator()")) return "lambda";
  constexpr std::string_view unnamed = "(anonymous namespace)::";
  while (has(name, unnamed)) name.erase(name.find(unnamed), unnamed.size());
  name = name.substr(0, name.find_first_of("(["));
  return readable(name.substr(name.rfind(' ') + 1) + "()");
}

// The compiler writes these itself. The library calls them as it copies or drops a callback or a
// task.
bool is_housekeeping(const std::string& full_name) {
  const std::string name = without_template_arguments(full_name);
  const bool is_of_a_lambda = has(name, "{lambda") || has(name, "$_");
  return has(name, "::~") || has(name, ".destroy") || (is_of_a_lambda && !has(name, "operator()"));
}

}  // namespace

Source::Source(const std::string& program, const Scratch& scratch) {
  std::filesystem::create_symlink(program, scratch.path("program"));
  list_functions(scratch);
  std::set<Address> beginnings;
  Address main = 0;
  for (const auto& [first, function] : functions_) {
    if (function.name == "main") main = first;
    if (function.name.starts_with("std::") || function.name.starts_with("eventloop::")) continue;
    beginnings.insert(first);
  }
  look_up(beginnings, scratch);

  if (place_of(main).line > 0) {
    path = place_of(main).file;
    read_file(program);
    find_own_functions(scratch);
  } else {
    problem = "The program has no debug information. Its source needs -g, and binutils' addr2line.";
  }
}

// Each line of nm's reads "0000000000002a49 0000000000000123 T main".
void Source::list_functions(const Scratch& scratch) {
  std::istringstream table{scratch.output_of("nm --demangle --print-size program")};
  for (std::string line; std::getline(table, line);) {
    Address first = 0;
    Address size = 0;
    std::string type;
    std::string name;
    std::istringstream columns{line};
    std::getline(columns >> std::hex >> first >> size >> type >> std::ws, name);
    if (type == "T" || type == "t" || type == "W") functions_[first] = {name, first + size - 1};
  }
}

// For each address, addr2line repeats it, and then gives a function and a "file:line" by turns.
void Source::look_up(const std::set<Address>& addresses, const Scratch& scratch) {
  std::ostringstream question;
  for (const Address address : addresses) question << std::hex << address << '\n';
  std::istringstream answer{scratch.output_of(
      "addr2line --addresses --functions --inlines --demangle -e program", question.str())};
  std::vector<Place>* places = nullptr;
  for (std::string line; std::getline(answer, line);) {
    if (line.starts_with("0x")) {
      places = &places_[std::stoull(line, nullptr, 16)];
      places->clear();
    } else if (places != nullptr && !line.starts_with("addr2line:")) {
      std::string where;
      std::getline(answer, where);
      const std::size_t colon = where.rfind(':');
      places->push_back({line, where.substr(0, colon), std::atoi(where.c_str() + colon + 1)});
    }
  }
}

void Source::read_file(const std::string& program) try {
  std::istringstream text{content_of(path)};
  for (std::string line; std::getline(text, line);) {
    if (line.ends_with('\r')) line.pop_back();
    lines.push_back(
        readable(lines.empty() ? eventloop::detail::without_byte_order_mark(line) : line));
  }
  if (std::filesystem::last_write_time(path) > std::filesystem::last_write_time(program)) {
    problem = "This file has changed since it was compiled, so the marks may be wrong.";
  }
} catch (const std::system_error& error) {
  problem = "The source cannot be shown: " + readable(error.what());
}

// A function's last instruction need not come from its last line, so this samples all of them.
void Source::find_own_functions(const Scratch& scratch) {
  std::set<Address> samples;
  for (const auto& [first, function] : functions_) {
    if (place_of(first).file != path || is_housekeeping(function.name)) continue;
    if (own_functions.size() < max_functions) own_functions.push_back(first);
    for (Address address = first; address < function.last; address += 8) samples.insert(address);
    samples.insert(function.last);
  }
  look_up(samples, scratch);
  for (const Address address : samples) {
    const Place place = place_of(address);
    Lines& body = std::prev(functions_.upper_bound(address))->second.body;
    if (body.first == 0) body.first = place.line;
    if (place.file == path) body.last = std::max(body.last, place.line);
  }
}

Calls Source::calls_in(const Report& report) const {
  Calls calls;
  for (const Address address : report.stack) {
    if (address == 0) break;
    for (const Call& call : calls_at(address)) calls.own.insert(calls.own.begin(), call);
    const std::string name = function_at(address).name;
    const auto is_it = [&](const Call& call) { return call.function == short_name(name); };
    // A coroutine that is being destroyed does not run, though its code seems to be at its last
    // brace.
    if (has(name, ".destroy")) std::erase_if(calls.own, is_it);
    for (const std::string entry : {"run()", "step(", "~EventLoop()"}) {
      const bool is_entry = name.starts_with("eventloop::EventLoop::" + entry);
      if (is_entry && ++calls.loops == 1) calls.entry = short_name(entry);
    }
  }
  return calls;
}

std::vector<Call> Source::calls_at(Address address) const {
  std::vector<Call> calls;
  if (!places_.contains(address)) return calls;
  for (const Place& place : places_.at(address)) {
    if (place.file != path || place.line == 0) continue;
    const bool is_inlined = &place != &places_.at(address).back();
    const Lines body = is_inlined ? Lines{} : function_at(address).body;
    calls.push_back({short_name(place.function), place.line, body, address});
  }
  return calls;
}

Chain Source::chain_in(const Report& report, bool without_innermost) const {
  Chain chain;
  std::string awaiter;
  for (auto i = std::min(report.depth, report.pauses.size()); i > (without_innermost ? 1 : 0);
       --i) {
    const Pause& pause = report.pauses[i - 1];
    const std::string name = short_name(pause.function.data());
    chain.text += (chain.text.empty() ? "" : " → ") + name;
    if (chain.awaited.empty()) chain.awaited = name;
    if (!path.ends_with(pause.file.data())) continue;
    chain.text += join(" line\u00a0", pause.line);
    chain.lines.push_back(chain.line = pause.line);
    chain.where = join(name, " at the co_await on line ", pause.line);
    chain.awaiter =
        std::exchange(awaiter, join(", while ", name, " awaits it on line ", pause.line));
    chain.awaited.clear();
  }
  return chain;
}

Source::Place Source::place_of(Address address) const {
  const auto found = places_.find(address);
  return found == places_.end() || found->second.empty() ? Place{} : found->second.back();
}

Source::Function Source::function_at(Address address) const {
  auto found = functions_.upper_bound(address);
  if (found == functions_.begin() || address > (--found)->second.last) return {};
  return found->second;
}

}  // namespace timeline
