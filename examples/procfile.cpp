// A small foreman. It runs each "name: command" line of a Procfile in that file's folder, restarts
// those that fail, and stops them all on Ctrl-C.
// Usage: procfile [FILE]

#include <unistd.h>

#include <iostream>
#include <regex>
#include <sstream>

#include <eventloop/eventloop.hpp>

using namespace eventloop;

using Workers = std::vector<SupervisorOptions::Worker>;

Workers read_procfile(const std::filesystem::path& path) {
  Workers workers;
  int number = 0;
  EventLoop loop;
  loop.add<ReadLinesEvent>(path, [&](std::string_view text) {
    ++number;
    std::string line;
    std::getline(std::istringstream{std::string{text}} >> std::ws, line);
    if (line.empty() || line.starts_with('#')) return;
    std::smatch name;
    if (!std::regex_search(line, name, std::regex{R"(^([\w.-]{1,64})\s*:\s*(?=\S))"})) {
      throw std::runtime_error(path.string() + ':' + std::to_string(number) +
                               ": expected name: command");
    }
    workers.push_back({name[1], Command{{"sh", "-c", name.suffix()}, path.parent_path()}});
  });
  loop.run();
  if (workers.empty()) throw std::runtime_error(path.string() + " names no process");
  return workers;
}

void align_and_colour(Workers& workers) {
  std::size_t width = 0;
  for (const auto& worker : workers) width = std::max(width, worker.name.size());
  std::map<std::string, std::string> labels;  // A repeated name must stay one, to be refused.
  for (auto& worker : workers) {
    worker.name.resize(width, ' ');
    const std::string colour = "\x1b[" + std::to_string(31 + (labels.size() + 1) % 6) + 'm';
    worker.name = labels.emplace(worker.name, colour + worker.name + "\x1b[0m").first->second;
  }
}

int main(int argc, char** argv) try {
  Workers workers = read_procfile(argc > 1 ? argv[1] : "examples/Procfile");
  if (::isatty(STDOUT_FILENO) != 0) align_and_colour(workers);
  EventLoop loop;
  loop.add<SupervisorEvent>(SupervisorOptions{.workers = workers});
  loop.run();
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
