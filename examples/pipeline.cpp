// Commands joined by pipes, as a shell joins them. The bytes go straight from child to child. When
// `head` has had enough and exits, `cat` dies of SIGPIPE at its next write, and then so does `yes`.
// Usage: pipeline [COMMAND... '|' COMMAND...]; the exit code is the last command's.

#include <iostream>

#include <eventloop/eventloop.hpp>

using namespace eventloop;
using Words = std::vector<std::string>;

std::vector<Words> split_at_bars(const Words& words) {
  std::vector<Words> commands(1);
  for (const std::string& word : words) {
    if (word == "|") {
      commands.emplace_back();
    } else {
      commands.back().push_back(word);
    }
  }
  for (const Words& command : commands) {
    if (command.empty()) throw std::invalid_argument("a | needs a command on each side");
  }
  return commands;
}

// Says how a command has ended, and gives the number that a shell has for that.
int report(const std::string& name, const Result<ProcessOutput>& end) {
  if (!end) {
    std::cerr << std::string{end.error().what()} + '\n';
    return end.error().code() == std::errc::no_such_file_or_directory ? 127 : 126;
  }
  const ExitStatus& status = end.value().status;
  std::cerr << name + ": " + to_string(status) + '\n';
  return status.code.value_or(128 + status.signal.value_or(0));
}

// We must keep no end of any pipe. A write end would hide the end of the input from the reader, and
// a read end would keep SIGPIPE from the writer. Each Fd here closes once its child has started.
void start(const std::vector<Words>& commands, int& exit_code) {
  Fd from_previous;
  for (const Words& argv : commands) {
    const bool is_first = &argv == &commands.front();
    const bool is_last = &argv == &commands.back();
    Pipe to_next = is_last ? Pipe{} : make_pipe();
    const Command command{.argv = argv,
                          .out = is_last ? Redirect::inherit() : Redirect::to(to_next.write_end),
                          .err = Redirect::inherit(),
                          .in = is_first ? Redirect::inherit() : Redirect::from(from_previous)};
    add<ProcessEvent>(command, [name = argv[0], is_last, &exit_code](Result<ProcessOutput> end) {
      const int code = report(name, end);
      if (is_last) exit_code = code;
    });
    from_previous = std::move(to_next.read_end);
  }
}

int main(int argc, char** argv) try {
  Words words{"yes", "|", "cat", "|", "head", "-1"};
  if (argc > 1) words.assign(argv + 1, argv + argc);

  int exit_code = 0;
  EventLoop loop;
  for (const int signal : {SIGINT, SIGTERM}) {
    loop.add<SignalEvent>(signal, [&] { loop.wind_down(); });
  }
  loop.run([&] { start(split_at_bars(words), exit_code); });
  return exit_code;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
