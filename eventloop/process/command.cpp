#include "eventloop/process/command.hpp"

#include "eventloop/support/delay.hpp"

namespace eventloop::detail {
namespace {

void refuse_nul(const std::string& text) {
  if (text.find('\0') == std::string::npos) return;
  throw std::invalid_argument(
      "a NUL byte would cut a command short: send binary data as its input");
}

void check_variable(const std::string& name, const std::string& value = {}) {
  refuse_nul(name + value);
  if (!name.empty() && name.find('=') == std::string::npos) return;
  throw std::invalid_argument('"' + name + R"(" cannot name a variable: write "NAME" by itself)");
}

void check_streams(const Command& command) {
  using Kind = Redirect::Kind;
  refuse_nul(command.in.path.native() + command.out.path.native() + command.err.path.native());
  if (command.out.kind == Kind::ToOut) {
    throw std::invalid_argument("out cannot go to itself: write .err = Redirect::to_out()");
  }
  if (command.in.kind == Kind::ToOut || command.in.kind == Kind::Terminal) {
    throw std::invalid_argument(
        "that Redirect is for output: `in` takes from(), file() or inherit()");
  }
  if (command.in.kind != Kind::Collect && (!command.input.empty() || command.keep_input_open)) {
    throw std::invalid_argument("a child has one stdin: give it `input` or `in`, and not both");
  }
}

}  // namespace

void check(const Command& command) {
  if (command.argv.empty() || command.argv.front().empty()) {
    throw std::invalid_argument(R"(the command is empty: write Command{{"ls", "-l"}})");
  }
  for (const std::string& argument : command.argv) refuse_nul(argument);
  refuse_nul(command.directory.native());
  for (const auto& [name, value] : command.env) check_variable(name, value);
  for (const std::string& name : command.unset_env) check_variable(name);
  check_streams(command);
  static_cast<void>(Delay{command.linger});  // Throws if it is negative.
}

}  // namespace eventloop::detail
