// A function to run in a child process: the way to do slow work without blocking the loop. The
// child has a copy of our memory, so what it changes stays there. It answers by printing.
//
//   Fork{[] { std::cout << slow_sum(); }}
//   Fork{[](const StopFlag& stop) { while (!stop.requested()) work(); }}
//
// It starts with no current loop and with default signals, may run a loop of its own, and never
// returns into the parent's code. It loses our close-on-exec descriptors, and our other threads.
#pragma once

#include <concepts>
#include <functional>

namespace eventloop {

// A Fork that takes one of these survives SIGTERM and SIGINT, which set the flag instead.
class StopFlag {
 public:
  bool requested() const;
};

namespace detail {
template <class Function>
concept ForkFunction = std::invocable<Function&> || std::invocable<Function&, const StopFlag&>;
}

class Fork {
 public:
  template <detail::ForkFunction Function>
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

  // For the library, in a new child whose signals are all blocked. The text of an exception goes
  // to the descriptor `report`.
  [[noreturn]] void run_in_child(int descriptor_table_size, int report) const;

 private:
  std::function<void(const StopFlag&)> function_;
  bool takes_stop_flag_;
};

namespace detail {

// Call before fork(), or both processes would print what is still in the buffers.
void flush_standard_streams();

}  // namespace detail
}  // namespace eventloop
