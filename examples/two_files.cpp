// Two files are read at once, a piece of each in every pass, so the smaller one ends first.
// Usage: two_files [FILE FILE]

#include <iostream>

#include <eventloop/eventloop.hpp>

using namespace eventloop;

int main(int argc, char** argv) {
  const std::string large = argc > 2 ? argv[1] : "/proc/self/exe";  // This very program.
  const std::string small = argc > 2 ? argv[2] : "README.md";

  EventLoop loop;
  int failures = 0;
  for (const std::string& path : {large, small}) {
    loop.add<ReadFileEvent>(path, [path, &failures](Result<std::string> text) {
      if (text) {
        std::cout << path << ": " << text.value().size() << " bytes\n";
      } else {
        std::cerr << text.error().what() << '\n';
        ++failures;
      }
    });
  }
  loop.run();
  return failures;
}
