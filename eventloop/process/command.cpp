#include "eventloop/process/command.hpp"

#include <unistd.h>

#include <cstdlib>
#include <sstream>

namespace eventloop::detail {
namespace {

void refuse_nul(const std::string& text) {
  if (text.find('\0') == std::string::npos) return;
  throw std::invalid_argument(
      "a NUL byte would cut a command short: send binary data as its input");
}

std::vector<std::string> places_to_look(const Command& command) {
  const std::string& name = command.argv.front();
  if (name.find('/') != std::string::npos) return {name};
  const char* path = std::getenv("PATH");
  if (command.env.contains("PATH")) path = command.env.at("PATH").c_str();
  std::istringstream folders{std::string{path != nullptr ? path : "/bin:/usr/bin"} + ':'};
  std::vector<std::string> places;
  for (std::string folder; std::getline(folders, folder, ':');) {
    places.push_back(std::filesystem::path{folder} / name);
  }
  return places;
}

}  // namespace

void check(const Command& command) {
  if (command.argv.empty() || command.argv.front().empty()) {
    throw std::invalid_argument(R"(the command is empty: write Command{{"ls", "-l"}})");
  }
  for (const std::string& argument : command.argv) refuse_nul(argument);
  refuse_nul(command.directory);
  for (const auto& [name, value] : command.env) {
    refuse_nul(name + value);
    if (!name.empty() && name.find('=') == std::string::npos) continue;
    throw std::invalid_argument('"' + name +
                                R"(" cannot name a variable: write {"NAME", "value"})");
  }
}

Executable::Executable(const Command& command)
    : command_(command), candidates_(places_to_look(command)) {
  for (const std::string& argument : command.argv) argv_.push_back(argument.c_str());
  argv_.push_back(nullptr);

  for (char** ours = environ; ours != nullptr && *ours != nullptr; ++ours) {
    const std::string_view variable = *ours;
    const std::string name{variable.substr(0, variable.find('='))};
    if (!command.env.contains(name)) environment_.push_back(*ours);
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
  LaunchReport report{Step::Execute, ENOENT};
  for (const std::string& candidate : candidates_) {
    ::execve(candidate.c_str(), const_cast<char**>(argv_.data()),
             const_cast<char**>(environment_.data()));
    const int error = errno;
    // A folder in PATH that lacks the program, or that we may not search, is nobody's fault.
    const bool exists = ::access(candidate.c_str(), F_OK) == 0;
    if (!exists && candidates_.size() > 1) continue;
    report = {exists && error == ENOENT ? Step::FindInterpreter : Step::Execute, error};
  }
  return report;
}

std::system_error Executable::explain(LaunchReport report) const {
  std::string what = "run " + command_.argv.front();
  if (report.step == LaunchReport::Step::EnterDirectory) {
    what = "enter directory " + command_.directory.string();
  } else if (report.step == LaunchReport::Step::FindInterpreter) {
    what += ": the interpreter on its #! line (which must not end in CRLF)";
  } else if (report.error == ENOEXEC) {
    what += " (a script needs a #! line)";
  } else if (command_.argv.size() == 1 && command_.argv[0].find(' ') != std::string::npos) {
    what += R"( (there is no shell: give each word by itself, as in {"ls", "-l"}))";
  }
  return {report.error, std::generic_category(), what};
}

}  // namespace eventloop::detail
