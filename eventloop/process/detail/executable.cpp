#include "eventloop/process/detail/executable.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <fstream>
#include <sstream>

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

bool inherits(const Command& command, const std::string& variable) {
  const std::vector<std::string>& unset = command.unset_env;
  return !command.env.contains(variable) && std::count(unset.begin(), unset.end(), variable) == 0;
}

std::vector<std::string> places_to_look(const Command& command) {
  const std::string& name = command.argv.front();
  if (name.find('/') != std::string::npos) return {name};
  const char* path = inherits(command, "PATH") ? std::getenv("PATH") : nullptr;
  if (command.env.contains("PATH")) path = command.env.at("PATH").c_str();
  std::istringstream folders{std::string{path != nullptr ? path : "/bin:/usr/bin"} + ':'};
  std::vector<std::string> places;
  for (std::string folder; std::getline(folders, folder, ':');) {
    places.push_back(std::filesystem::path{folder} / name);
  }
  return places;
}

// The kernel says "No such file" of a file that is there, and "Exec format error" of a script
// that looks fine. The file's first line tells why.
std::string why_it_does_not_run(const std::filesystem::path& file, int error) {
  if (error != ENOENT && error != ENOEXEC) return "";
  std::array<char, 256> start{};
  std::ifstream{file}.getline(start.data(), start.size());
  const std::string line = start.data();
  if (line.starts_with("\xEF\xBB\xBF#!")) return " (save it without a byte order mark)";
  if (line.starts_with("#!")) {
    if (line.ends_with('\r')) return ": the interpreter on its #! line (which ends in CRLF)";
    return ": the interpreter on its #! line (" + line.substr(2) + ')';
  }
  if (error == ENOENT) return ": the loader that it names (it was built for another system)";
  if (line.starts_with("\177ELF")) return " (it is damaged, or not a program for this processor)";
  return " (a script needs a #! line)";
}

}  // namespace

void check(const Command& command) {
  if (command.argv.empty() || command.argv.front().empty()) {
    throw std::invalid_argument(R"(the command is empty: write Command{{"ls", "-l"}})");
  }
  for (const std::string& argument : command.argv) refuse_nul(argument);
  refuse_nul(command.directory.native() + command.out.path.native() + command.err.path.native());
  for (const auto& [name, value] : command.env) check_variable(name, value);
  for (const std::string& name : command.unset_env) check_variable(name);
  if (command.out.kind == Redirect::Kind::ToOut) {
    throw std::invalid_argument("out cannot go to itself: write .err = Redirect::to_out()");
  }
  static_cast<void>(Delay{command.linger});  // Throws if it is negative.
}

Executable::Executable(const Command& command)
    : command_(command), candidates_(places_to_look(command)) {
  for (const std::string& argument : command.argv) argv_.push_back(argument.c_str());
  argv_.push_back(nullptr);

  for (char** ours = environ; ours != nullptr && *ours != nullptr; ++ours) {
    const std::string_view variable = *ours;
    const std::string name{variable.substr(0, variable.find('='))};
    if (inherits(command, name)) environment_.push_back(*ours);
  }
  for (const auto& [name, value] : command.env) added_variables_.push_back((name + '=') += value);
  for (const std::string& variable : added_variables_) environment_.push_back(variable.c_str());
  environment_.push_back(nullptr);
}

LaunchReport Executable::execute() const {
  using Step = LaunchReport::Step;
  if (!command_.directory.empty() && ::chdir(command_.directory.c_str()) != 0) {
    return {Step::EnterDirectory, errno};
  }
  LaunchReport report{Step::Find, ENOENT};
  for (std::size_t i = 0; i < candidates_.size(); ++i) {
    ::execve(candidates_[i].c_str(), const_cast<char**>(argv_.data()),
             const_cast<char**>(environment_.data()));
    const int error = errno;
    // A folder in PATH that lacks the program, or that we may not search, is nobody's fault.
    const bool exists = ::access(candidates_[i].c_str(), F_OK) == 0;
    if (exists || candidates_.size() == 1) report = {exists ? Step::Execute : Step::Find, error, i};
  }
  return report;
}

std::system_error Executable::explain(LaunchReport report) const {
  std::string what = "run " + command_.argv.front();
  if (report.step == LaunchReport::Step::EnterDirectory) {
    what = "enter directory " + command_.directory.string();
  } else if (report.step == LaunchReport::Step::Execute) {
    what += why_it_does_not_run(command_.directory / candidates_[report.candidate], report.error);
  } else if (command_.argv.size() == 1 && command_.argv[0].find(' ') != std::string::npos) {
    what += R"( (there is no shell: give each word by itself, as in {"ls", "-l"}))";
  }
  return {report.error, std::generic_category(), what};
}

}  // namespace eventloop::detail
