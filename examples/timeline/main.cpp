// Runs a program with the trace on, and draws what happened. Ctrl-C stops one that does not end.
// Usage: timeline NAME PROGRAM [ARGUMENT...]; it writes NAME.html and NAME.svg.

#include <fstream>
#include <iostream>

#include <eventloop/eventloop.hpp>

#include "page.hpp"

using namespace eventloop;

namespace {

timeline::Run record(const std::vector<std::string>& program) {
  // One pipe for both streams keeps output and trace in order. "$@" leaves the arguments as text.
  Command command{.argv = {"sh", "-c", R"(exec "$@" 2>&1)", "timeline"},
                  .env = {{"EVENTLOOP_TRACE", "1"}}};
  command.argv.insert(command.argv.end(), program.begin(), program.end());

  timeline::Run run;
  EventLoop loop;
  const auto child = loop.add<ProcessEvent>(command, [&](Result<ProcessOutput> result) {
    if (!result.value().status.ok()) {
      std::cerr << program[0] << ": " << result.value().status << '\n';
    }
  });
  child->on_line([&](Stream, std::string_view line) { run.add_line(line); });
  loop.add<SignalEvent>(SIGINT, [&] { child->stop(); });
  loop.run();
  return run;
}

void save(const std::string& path, const std::string& content) {
  if (!(std::ofstream{path} << content << std::flush)) {
    throw std::runtime_error("cannot write " + path);
  }
  std::cout << "wrote " << path << '\n';
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc < 3) throw std::runtime_error("usage: timeline NAME PROGRAM [ARGUMENT...]");
  const std::string name = argv[1];
  const timeline::Run run = record({argv + 2, argv + argc});
  if (run.lanes.empty()) throw std::runtime_error("nothing to draw: the program used no EventLoop");
  const timeline::Picture picture{run};
  save(name + ".html", timeline::page(std::filesystem::path{name}.filename(), run, picture));
  save(name + ".svg", picture.svg());
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
