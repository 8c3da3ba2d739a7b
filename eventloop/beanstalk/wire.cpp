#include "eventloop/beanstalk/wire.hpp"

#include <algorithm>
#include <charconv>

#include "eventloop/support/errors.hpp"
#include "eventloop/support/text.hpp"

namespace eventloop::beanstalk::wire {
namespace {

constexpr std::string_view crlf = "\r\n";
constexpr std::size_t max_line = 224;  // With its CRLF, as on the server.

[[noreturn]] void refuse(std::string_view text) {
  throw std::system_error(Error::BadReply, "got \"" + detail::escaped(text.substr(0, 60)) + '"');
}

// Takes what comes before `separator`, and the separator, off the front of `text`.
std::string_view take_until(std::string_view separator, std::string_view& text) {
  const std::string_view front = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(text.size(), front.size() + separator.size()));
  return front;
}

bool is_one_of(std::string_view words, std::string_view word) {
  while (!words.empty()) {
    if (take_until(" ", words) == word) return true;
  }
  return false;
}

std::vector<std::string_view> yaml_lines(std::string_view text) {
  if (!text.starts_with("---\n")) refuse(text);
  take_until("\n", text);
  std::vector<std::string_view> lines;
  while (!text.empty()) lines.push_back(take_until("\n", text));
  return lines;
}

}  // namespace

std::string name(std::string_view queue) {
  constexpr std::string_view allowed =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-+/;.$_()";
  if (queue.empty() || queue.size() > 200 || queue.starts_with('-') ||
      queue.find_first_not_of(allowed) != std::string_view::npos) {
    throw std::invalid_argument('"' + detail::escaped(queue.substr(0, 220)) +
                                "\" cannot name a queue: use 1 to 200 of A-Z a-z 0-9 - + / ; . $ _ "
                                "( ), with no - first");
  }
  return std::string{queue};
}

std::string number(std::string_view meaning, std::int64_t value) {
  if (value >= 0 && value <= UINT32_MAX) return std::to_string(value);
  throw std::invalid_argument(std::string{meaning} + " must be from 0 to 4294967295");
}

std::string seconds(std::string_view meaning, Duration duration) {
  const bool negative = duration < Duration::zero();  // Rounding up would hide -1 ms.
  if (negative || duration > std::chrono::seconds{UINT32_MAX}) {
    throw std::invalid_argument(std::string{meaning} + " must be from 0 to 4294967295 seconds");
  }
  return std::to_string(std::chrono::ceil<std::chrono::seconds>(duration).count());
}

Command command(const Verb& verb, std::initializer_list<std::string> arguments,
                std::optional<std::string_view> body) {
  std::string bytes{verb.name};
  if (body) {
    if (body->size() > detail::max_collected) {
      throw std::invalid_argument("a body is limited to 1 GiB");
    }
    bytes.reserve(body->size() + 64);
  }
  for (const std::string& argument : arguments) bytes.append(" ").append(argument);
  if (body) bytes.append(" ").append(std::to_string(body->size())).append(crlf).append(*body);
  bytes += crlf;
  return {&verb, std::move(bytes)};
}

std::optional<Reply> take_reply(std::string_view& input) {
  const std::size_t line_size = input.substr(0, max_line).find(crlf);
  if (line_size == std::string_view::npos) {
    if (input.size() >= max_line) refuse(input);
    return std::nullopt;
  }
  std::string_view rest = input;
  const std::string_view line = take_until(crlf, rest);
  std::string_view fields = line;
  Reply reply{.word = std::string{take_until(" ", fields)}};
  const auto take_number = [&] { return parse_number(take_until(" ", fields), line); };

  const bool has_job = is_one_of("RESERVED FOUND", reply.word);
  const bool may_have_number = reply.word == "BURIED" && !fields.empty();
  if (has_job || may_have_number || is_one_of("INSERTED WATCHING", reply.word)) {
    reply.number = take_number();
  }
  if (reply.word == "USING") reply.text = take_until(" ", fields);
  if (reply.word.empty() || (reply.word == "USING" && reply.text.empty())) refuse(line);
  std::optional<std::uint64_t> size;
  if (has_job || reply.word == "OK") size = take_number();
  if (!fields.empty() || size > detail::max_collected) refuse(line);

  // A body can hold anything, so only its stated size says where it ends.
  if (size) {
    if (rest.size() < *size + crlf.size()) return std::nullopt;
    if (rest.substr(*size, crlf.size()) != crlf) refuse(line);
    reply.text = rest.substr(0, *size);
    rest.remove_prefix(*size + crlf.size());
  }
  input = rest;
  return reply;
}

Result<Reply> interpret(const Verb& verb, Reply reply) {
  static const std::map<std::string_view, Error> errors{
      {"NOT_FOUND", Error::NotFound},        {"NOT_IGNORED", Error::NotIgnored},
      {"JOB_TOO_BIG", Error::JobTooBig},     {"DRAINING", Error::Draining},
      {"OUT_OF_MEMORY", Error::OutOfMemory}, {"INTERNAL_ERROR", Error::InternalError},
      {"BURIED", Error::Suspended},          {"UNKNOWN_COMMAND", Error::Unsupported},
      {"TIMED_OUT", Error::NoJob},           {"DEADLINE_SOON", Error::NoJob},
      {"BAD_FORMAT", Error::Unsupported}};
  if (reply.word == verb.success) return reply;
  const bool fits =
      is_one_of(verb.refusals, reply.word) || is_one_of("OUT_OF_MEMORY INTERNAL_ERROR", reply.word);
  if (!fits) refuse(reply.word);
  const std::string job = reply.number == 0 ? "" : " (job " + std::to_string(reply.number) + ')';
  return std::system_error(errors.at(reply.word), std::string{verb.name} + job);
}

std::vector<std::string> parse_list(std::string_view text) {
  std::vector<std::string> names;
  for (const std::string_view line : yaml_lines(text)) {
    if (!line.starts_with("- ")) refuse(line);
    names.emplace_back(line.substr(2));
  }
  return names;
}

Stats parse_stats(std::string_view text) {
  Stats values;
  for (std::string_view line : yaml_lines(text)) {
    if (line.find(": ") == std::string_view::npos) refuse(line);
    const std::string key{take_until(": ", line)};
    const bool is_quoted = line.size() >= 2 && line.starts_with('"') && line.ends_with('"');
    values[key] = is_quoted ? line.substr(1, line.size() - 2) : line;
  }
  return values;
}

std::uint64_t parse_number(std::string_view digits, std::string_view found_in) {
  std::uint64_t value = 0;
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), value);
  if (error != std::errc{} || end != digits.end()) refuse(found_in);
  return value;
}

}  // namespace eventloop::beanstalk::wire
