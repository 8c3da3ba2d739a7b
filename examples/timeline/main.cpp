// Runs a program, and draws what happened in it. Ctrl-C stops one that does not end.
// Usage: timeline NAME PROGRAM [ARGUMENT...]; it writes NAME.html and NAME.svg.

#include <filesystem>
#include <fstream>
#include <iostream>

#include "narrator.hpp"
#include "page.hpp"

namespace {

void save(const std::string& path, const std::string& content) {
  if (!(std::ofstream{path} << content << std::flush)) {
    throw std::runtime_error("cannot write " + path);
  }
  std::cout << "wrote " << path << '\n';
}

}  // namespace

int main(int argc, char** argv) try {
  using namespace timeline;
  if (argc < 3) throw std::runtime_error("usage: timeline NAME PROGRAM [ARGUMENT...]");
  const std::filesystem::path name = argv[1];
  const std::string folder = std::filesystem::read_symlink("/proc/self/exe").parent_path();

  const Recording recording = record(argv + 2, folder);
  const Run run = narrate(recording);
  if (run.lanes.size() == 1) {
    const std::string no_loop = " made no EventLoop, or is linked with -static or an older library";
    const std::string reason = run.is_cut ? "'s first 1000 steps are all output" : no_loop;
    throw std::runtime_error("nothing to draw: the program" + reason + " (" + run.ending + ')');
  }
  if (!run.ended_well) std::cout << name.filename().string() << ": " << run.ending << '\n';
  save(name.string() + ".html", page(name.filename(), run, recording.source, folder));
  save(name.string() + ".svg", Picture{run}.svg(content_of(folder + "/picture.css")));
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
