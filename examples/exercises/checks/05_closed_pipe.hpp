// The check for ../05_closed_pipe.cpp, which includes it.

#include <fcntl.h>
#include <poll.h>

#include "expect.hpp"

// The writer sends `first`, pauses, sends `last`, and closes its end.
void check_with(const std::string& first, const std::string& last) {
  received.clear();
  std::array<int, 2> ends{};
  expect(::pipe2(ends.data(), O_NONBLOCK) == 0, "Could not make a pipe.");
  const auto send = [&](const std::string& bytes) {
    expect(::write(ends[1], bytes.data(), bytes.size()) >= 0, "Could not write to the pipe.");
  };

  send(first);
  for (int pass = 0; pass < 20; ++pass) {
    expect(!tick(ends[0]), "It gave up after \"" + received + "\", but the writer is still there.");
  }
  send(last);
  ::close(ends[1]);

  pollfd readable{ends[0], POLLIN, 0};
  for (int passes = 0; ::poll(&readable, 1, -1) > 0 && !tick(ends[0]); ++passes) {
    expect(passes < 1000, "1000 passes for \"" + received + "\": poll() keeps returning at once.");
  }
  expect_same("What was received", first + last, received);
  ::close(ends[0]);
}

int main() {
  check_with("h", "ello");
  check_with("hello", " again");
  check_with("", "");
  check_with("one\ntwo\n", std::string(300, 'z'));
  return solved();
}
