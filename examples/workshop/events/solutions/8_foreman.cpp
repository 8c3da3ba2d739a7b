// The last stage: runs the programs of a Procfile, on events that are all your own.

#include <iostream>
#include <list>
#include <sstream>

#include "1_file_reader.hpp"
#include "2_signal.hpp"
#include "5_supervisor.hpp"

struct Program {
  std::string name;
  std::string command;
  std::string unfinished_line{};
  std::shared_ptr<Supervisor> supervisor{};

  void print(std::string_view bytes) {
    for (const char byte : bytes) {
      unfinished_line += byte;
      if (byte == '\n') std::cout << name << " | " << std::exchange(unfinished_line, "");
    }
    std::cout.flush();
  }

  void start(EventLoop& loop) {
    const auto on_end = [this](int error, int status) {
      if (!unfinished_line.empty()) print("\n");
      if (error != 0) std::cerr << name << " cannot start: " << std::strerror(error) << '\n';
      if (WIFEXITED(status) && status != 0) std::cerr << name << " has failed\n";
    };
    supervisor = loop.add<Supervisor>(
        Argv{"sh", "-c", command}, [this](std::string_view bytes) { print(bytes); }, on_end);
  }
};

// A list, because the callbacks keep the address of each Program.
std::list<Program> parse(const std::string& text) {
  std::list<Program> programs;
  std::istringstream lines{text};
  int number = 0;
  for (std::string line; std::getline(lines, line);) {
    ++number;
    if (line.ends_with('\r')) line.pop_back();
    const std::size_t start = line.find_first_not_of(" \t");
    if (start == std::string::npos || line[start] == '#') continue;
    const std::size_t colon = line.find(':');
    if (colon == std::string::npos) {
      throw std::runtime_error("line " + std::to_string(number) + " is not \"name: command\"");
    }
    programs.push_back({line.substr(start, colon - start), line.substr(colon + 1)});
  }
  return programs;
}

int main(int argc, char** argv) {
  const std::string path = argc > 1 ? argv[1] : "Procfile";
  std::list<Program> programs;
  EventLoop loop;

  const auto reader = loop.add<FileReader>(path, [&](int error, const std::string& text) {
    if (error != 0) throw std::runtime_error(std::strerror(error));
    programs = parse(text);
    for (Program& program : programs) program.start(loop);
  });

  const auto stop = [&] {
    reader->cancel();
    for (const Program& program : programs) program.supervisor->stop(2s);
  };
  loop.add<SignalWatcher>(SIGINT, stop)->keep_loop_alive(false);
  loop.add<SignalWatcher>(SIGTERM, stop)->keep_loop_alive(false);

  try {
    loop.run();
  } catch (const std::runtime_error& error) {
    std::cerr << "foreman: " << path << ": " << error.what() << '\n';
    return 1;
  }
  return 0;
}
