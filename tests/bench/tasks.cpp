// What a co_await costs, and what a timeout adds to a read.

#include <eventloop/coroutines/coroutines.hpp>

#include "tests/bench/workload.hpp"

namespace {

using namespace bench;
using namespace eventloop;

Size count = 0;

Task<Size> one_more_than(Size number) { co_return number + 1; }

Task<> await_ready_tasks(Size size) {
  for (Size i = 0; i < size; ++i) {
    count = co_await one_more_than(count);
  }
}

Task<std::string> read_plainly(Connection& input) { return input.read_some(); }
Task<std::optional<std::string>> read_within(Connection& input) {
  return within(30s, input.read_some());
}

// Each byte is in the socket before its read begins, so the timeout is never reached.
template <auto read>
Task<> read_bytes(Size size) {
  auto sockets = make_socket_pair();
  Connection input{std::move(sockets.first)};
  for (; count < size; ++count) {
    require(::write(sockets.second.get(), "x", 1) == 1);
    const auto byte = co_await read(input);
    check(byte == "x", "a read did not give the byte that was sent");
  }
}

template <auto work>
Size run(Size size) {
  EventLoop{}.run([size] { add<TaskEvent>(work(size)); });
  check(count == size, "the task did not finish");
  return count;
}

const Register ours{"ours",
                    {{"await", run<await_ready_tasks>}, {"within", run<read_bytes<read_within>>}}};
const Register plain{"plain", {{"within", run<read_bytes<read_plainly>>}}};

}  // namespace
