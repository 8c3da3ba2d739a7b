// A small foreman. It runs each "name: command" line of a Procfile in that file's folder, with the
// variables of the .env file there. Each also gets $PS ("name.1") and a $PORT of its own: 5000, or
// $PORT, and then every hundredth. Ctrl-C stops them all. So does the first that fails, and its
// exit code becomes ours. README.md, beside this file, lists how it differs from foreman.
// Usage: procfile [FILE]

#include <unistd.h>

#include <algorithm>
#include <iostream>

#include <eventloop/eventloop.hpp>

#include "number.hpp"

using namespace eventloop;

using Variables = std::map<std::string, std::string>;
using Workers = std::vector<SupervisorOptions::Worker>;

std::string trimmed(std::string_view text) {
  const std::size_t first = text.find_first_not_of(" \t");
  if (first == std::string_view::npos) return "";
  return std::string{text.substr(first, text.find_last_not_of(" \t") - first + 1)};
}

void require(bool condition, const std::string& complaint) {
  if (!condition) throw std::invalid_argument(complaint);
}

bool is_name(const std::string& text) {
  const auto fits = [](unsigned char c) {
    return std::isalnum(c) || c == '_' || c == '-' || c == '.';
  };
  return !text.empty() && std::all_of(text.begin(), text.end(), fits);
}

// Both files have a name, a separator and a value on each line that is not blank or a comment.
void read_pairs(const std::filesystem::path& path, char separator,
                const std::function<void(std::string name, std::string value)>& use) {
  int number = 0;
  EventLoop loop;
  loop.add<ReadLinesEvent>(path, [&](std::string_view text) {
    ++number;
    try {
      require(text.find('\0') == std::string_view::npos, "not plain text: save it as UTF-8");
      require(text.find('\r') == std::string_view::npos, "a lone CR: end lines with LF or CRLF");
      const std::string line = trimmed(text);
      if (line.empty() || line.starts_with('#')) return;
      const std::size_t middle = line.find(separator);
      require(middle != std::string::npos, std::string{"expected a name and then "} + separator);
      use(trimmed(line.substr(0, middle)), line.substr(middle + 1));
    } catch (const std::invalid_argument& error) {
      throw std::runtime_error(path.string() + ':' + std::to_string(number) + ": " + error.what());
    }
  });
  loop.run();
}

// As in a shell, a # begins a comment only after a space, and not between quotes. Between double
// quotes, \n is a new line and any other \x is x. A $ is never special.
std::string value_in(const std::string& written) {
  const std::string text = trimmed(written);
  if (!text.starts_with('"') && !text.starts_with('\'')) {
    return trimmed(written.substr(0, std::min(written.find(" #"), written.find("\t#"))));
  }
  std::string value;
  std::size_t at = 1;
  for (; at < text.size() && text[at] != text[0]; ++at) {
    const bool escaped = text[0] == '"' && text[at] == '\\';
    if (escaped) ++at;
    value += escaped && text[at] == 'n' ? '\n' : text[at];
  }
  require(at < text.size(), "the quote is not closed: for a new line, write \\n in double quotes");
  const std::string rest = trimmed(text.substr(at + 1));
  require(rest.empty() || rest.starts_with('#'), "there is text after the closing quote");
  return value;
}

int port_in(const std::string& text) {
  const int port = number_in<std::uint16_t>(trimmed(text)).value_or(0);
  require(port > 0, "PORT must be a number from 1 to 65535, not " + text);
  return port;
}

// An empty PORT, as a template leaves it, is the same as none.
Variables read_env(const std::filesystem::path& path) {
  const char* const port = std::getenv("PORT");
  Variables env{{"PORT", port != nullptr && *port != '\0' ? port : "5000"}};
  if (!std::filesystem::is_regular_file(path)) return env;  // Python's .env can be a folder.
  read_pairs(path, '=', [&](std::string name, const std::string& written) {
    if (name.starts_with("export ") || name.starts_with("export\t")) name = trimmed(name.substr(7));
    require(is_name(name), "a name is made of A-Z, a-z, 0-9 and _");
    const std::string value = value_in(written);
    if (name == "PORT" && value.empty()) return;
    if (name == "PORT") port_in(value);
    env[name] = value;
  });
  return env;
}

// What is typed reaches the commands, as a debugger needs. With no keyboard they get an input that
// stays silent and open, for a watcher may quit when its input ends.
void choose_input(Command& command) {
  const bool has_keyboard = ::tcgetpgrp(STDIN_FILENO) == ::getpgrp();  // Not after a shell's &.
  if (has_keyboard) command.in = Redirect::inherit();
  command.keep_input_open = !has_keyboard;
}

Workers read_procfile(const std::filesystem::path& path) {
  Variables env = read_env(path.parent_path() / ".env");
  int port = port_in(env["PORT"]);
  Workers workers;
  read_pairs(path, ':', [&](const std::string& name, const std::string& script) {
    require(is_name(name), "a name is made of A-Z, a-z, 0-9, _ and -");
    require(!script.empty(), name + " has no command");
    for (const auto& other : workers) require(other.name != name, name + " is named twice");
    require(port <= 65535, name + " would get a port over 65535: lower PORT");
    env["PS"] = name + ".1";
    env["PORT"] = std::to_string(port);
    port += 100;
    Command command{.argv = {"sh", "-c", script},
                    .directory = path.parent_path(),
                    .env = env,
                    .out = Redirect::terminal(),  // Into a pipe, it would hold lines back.
                    .err = Redirect::to_out()};
    choose_input(command);
    workers.push_back({name, command, Restart::never()});
  });
  require(!workers.empty(), path.string() + " names no process");
  return workers;
}

void align_and_colour(Workers& workers) {
  std::size_t width = 0;
  for (const auto& worker : workers) width = std::max(width, worker.name.size());
  int count = 0;
  for (auto& worker : workers) {
    worker.name.resize(width, ' ');
    worker.name = "\x1b[" + std::to_string(31 + ++count % 6) + 'm' + worker.name + "\x1b[0m";
  }
}

int main(int argc, char** argv) try {
  const char* const usual = std::filesystem::exists("Procfile") ? "Procfile" : "examples/Procfile";
  Workers workers = read_procfile(argc > 1 ? argv[1] : usual);
  if (::isatty(STDOUT_FILENO) != 0) align_and_colour(workers);

  int code = 0;
  WorkerExit last;
  std::shared_ptr<SupervisorEvent> supervisor;
  const auto on_exit = [&](const WorkerExit& exit) {
    last = exit;
    if (exit.status.ok() || exit.stopped || code != 0) return;
    code = exit.status.code.value_or(128 + exit.status.signal.value_or(0));  // As a shell does.
    supervisor->stop();
  };
  EventLoop loop;
  supervisor = loop.add<SupervisorEvent>(SupervisorOptions{.workers = workers, .on_exit = on_exit});
  loop.run();
  // The supervisor announces each end but this one.
  if (last.status.ok() && !last.stopped) {
    std::cerr << '[' << last.name << "] " << to_string(last) << '\n';
  }
  return code;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
