// The program's own file, which is the one with main() in it, and which line an address belongs to.
// It asks nm and addr2line, which come with the compiler.
//
//   Source source{"build/g++-debug/examples/tour", scratch};
//   source.look_up(addresses, scratch);       // All at once, for addr2line is slow to start.
//   source.calls_in(report).own.back().line;  // 14
#pragma once

#include <map>
#include <set>

#include "probe/report.hpp"
#include "scratch.hpp"

namespace timeline {

struct Lines {
  int first = 0;  // Counted from 1, so 0 means none.
  int last = 0;
};

// A call that is in progress, of a function in the program's own file.
struct Call {
  std::string function;
  int line = 0;  // Where it has got to.
  Lines body{};
  Address address = 0;
};

// What a call stack says.
struct Calls {
  std::vector<Call> own{};  // The outermost first.
  std::size_t loops = 0;    // How many are being run, stepped or destroyed ...
  std::string entry{};      // ... and by which call the innermost is, such as "run()".
};

// Some of a task's coroutines, each of which awaits the next.
struct Chain {
  std::string text{};        // "greet() line 20 → ask() line 12 → run_child()"
  std::vector<int> lines{};  // Of the program's own.

  // The rest is about the last of those, for that is the one that a learner can look at.
  int line = 0;
  std::string where{};    // "ask() at the co_await on line 12"
  std::string awaiter{};  // ", while greet() awaits it on line 20", or nothing.
  std::string awaited{};  // "run_child()", or nothing.
};

class Source {
 public:
  Source() = default;
  Source(const std::string& program, const Scratch& scratch);

  void look_up(const std::set<Address>& addresses, const Scratch& scratch);
  Calls calls_in(const Report& report) const;
  std::vector<Call> calls_at(Address address) const;  // Several where calls were inlined.
  Chain chain_in(const Report& report, bool without_innermost = false) const;

  std::vector<Address> own_functions;  // Sorted.
  std::string path;
  std::vector<std::string> lines;
  std::string problem;  // Why there are no lines, or why they may be the wrong ones.

 private:
  struct Place {
    std::string function;
    std::string file;
    int line = 0;
  };
  struct Function {
    std::string name;
    Address last = 0;
    Lines body{};
  };

  void list_functions(const Scratch& scratch);
  void read_file(const std::string& program);
  void find_own_functions(const Scratch& scratch);
  Place place_of(Address address) const;
  Function function_at(Address address) const;

  std::map<Address, Function> functions_;
  std::map<Address, std::vector<Place>> places_;
};

}  // namespace timeline
