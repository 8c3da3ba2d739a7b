// A function to run in a child process: the way to do slow work without blocking the loop. The
// child has a copy of our memory, so what it changes stays there. It answers by printing.
//
//   Fork{[] { std::cout << slow_sum(); }}
//   Fork{[](const StopFlag& stop) { while (!stop.requested()) work(); }}
//   Fork{[&] { serve(socket); }}.share(socket)
//
// It starts with no current loop and with default signals, may run a loop of its own, and never
// returns into the parent's code. It loses our close-on-exec descriptors, and our other threads.
#pragma once

#include <concepts>
#include <functional>
#include <map>

#include "eventloop/core/fd.hpp"
#include "eventloop/system/file_id.hpp"

namespace eventloop {

// A Fork that takes one of these survives SIGTERM and SIGINT, which set the flag instead.
class StopFlag {
 public:
  bool requested() const;
};

template <class Function>
concept ForkFunction = std::invocable<Function&> || std::invocable<Function&, const StopFlag&>;

class Fork {
 public:
  template <ForkFunction Function>
  Fork(Function function) : takes_stop_flag_(!std::invocable<Function&>) {
    auto call = [function = std::move(function)]([[maybe_unused]] const StopFlag& stop) mutable {
      if constexpr (std::invocable<Function&>) {
        return function();
      } else {
        return function(stop);
      }
    };
    static_assert(std::is_void_v<decltype(call(StopFlag{}))>,
                  "a Fork cannot return a value: print the result; it arrives in .out");
    function_ = std::move(call);
  }

  // This descriptor stays open in the child. Keep it open here until the child has been started.
  Fork& share(const Fd& fd);

  // The rest is for the library.
  bool takes_stop_flag() const { return takes_stop_flag_; }
  void check_shared() const;  // Throws std::system_error if one has been closed since.

  // Both for a new child, whose signals are all blocked. `report` is its pipe to the parent.
  void give_up_descriptors(int table_size, const Fd& report) const;
  [[noreturn]] void run_in_child(const Fd& report) const;  // The text of an exception goes there.

 private:
  std::function<void(const StopFlag&)> function_;
  bool takes_stop_flag_;
  std::map<int, detail::FileId> shared_;  // Each number, and the file that it stood for.
};

}  // namespace eventloop
