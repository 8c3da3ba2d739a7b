#include "eventloop/process/executable.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <fstream>
#include <sstream>

namespace eventloop::detail {
namespace {

std::string name_in(std::string_view variable) {  // "NAME=value"
  return std::string{variable.substr(0, variable.find('='))};
}

bool is_unset(const Command& command, const std::string& name) {
  return std::count(command.unset_env.begin(), command.unset_env.end(), name) > 0;
}

// As in a shell, it is the first in PATH that we may execute. Failing that it is the first that is
// there at all, so that the error will be "Permission denied".
std::filesystem::path find_program(const Command& command) {
  const std::string& name = command.argv.front();
  if (name.find('/') != std::string::npos) return name;
  const char* path = is_unset(command, "PATH") ? nullptr : std::getenv("PATH");
  if (command.env.contains("PATH")) path = command.env.at("PATH").c_str();
  std::istringstream folders{std::string{path != nullptr ? path : "/bin:/usr/bin"} + ':'};
  std::filesystem::path first_found;
  for (std::string folder; std::getline(folders, folder, ':');) {
    std::filesystem::path place = std::filesystem::path{folder} / name;
    const std::filesystem::path from_here = command.directory / place;
    struct stat status {};
    if (::stat(from_here.c_str(), &status) != 0) continue;
    const bool may_execute = ::faccessat(AT_FDCWD, from_here.c_str(), X_OK, AT_EACCESS) == 0;
    if (may_execute && S_ISREG(status.st_mode)) return place;
    if (first_found.empty()) first_found = place;
  }
  return first_found;
}

// A program that sees a terminal may start a pager, which would wait for a key that nobody presses.
std::map<std::string, std::string> without_pagers(const Command& command) {
  std::map<std::string, std::string> variables = command.env;
  const auto is_pager = [](const auto& variable) { return variable.first.ends_with("PAGER"); };
  if (std::any_of(variables.begin(), variables.end(), is_pager)) return variables;  // It wants one.
  for (char** ours = environ; ours != nullptr && *ours != nullptr; ++ours) {
    if (name_in(*ours).ends_with("PAGER")) variables[name_in(*ours)] = "cat";
  }
  variables["PAGER"] = variables["GIT_PAGER"] = "cat";  // Git's settings would override the first.
  return variables;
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

Executable::Executable(const Command& command) : command_(command), path_(find_program(command)) {
  for (const std::string& argument : command.argv) argv_.push_back(argument.c_str());
  argv_.push_back(nullptr);

  const bool sees_terminal = command.out.kind == Redirect::Kind::Terminal;
  const auto added = sees_terminal ? without_pagers(command) : command.env;
  for (char** ours = environ; ours != nullptr && *ours != nullptr; ++ours) {
    const std::string name = name_in(*ours);
    if (!added.contains(name) && !is_unset(command, name)) environment_.push_back(*ours);
  }
  for (const auto& [name, value] : added) added_variables_.push_back((name + '=') += value);
  for (const std::string& variable : added_variables_) environment_.push_back(variable.c_str());
  environment_.push_back(nullptr);
}

std::system_error Executable::explain(int execve_error) const {
  std::string what = "run " + command_.argv.front();
  const std::filesystem::path file = command_.directory / path_;
  if (!path_.empty() && ::access(file.c_str(), F_OK) == 0) {
    what += why_it_does_not_run(file, execve_error);
  } else if (command_.argv.size() == 1 && command_.argv[0].find(' ') != std::string::npos) {
    what += R"( (there is no shell: give each word by itself, as in {"ls", "-l"}))";
  }
  return {execve_error, std::generic_category(), what};
}

}  // namespace eventloop::detail
