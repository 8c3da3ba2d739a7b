// A solution to ../05_closed_pipe.cpp.

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <array>

#include "../expect.hpp"

std::string received;

// True when done.
bool tick(int pipe) {
  std::array<char, 2> buffer{};
  const ssize_t count = ::read(pipe, buffer.data(), buffer.size());
  if (count > 0) received.append(buffer.data(), static_cast<std::size_t>(count));
  return count == 0;
}

int main() {
  std::array<int, 2> ends{};
  expect(::pipe2(ends.data(), O_NONBLOCK) == 0, "Could not make a pipe.");
  expect(!tick(ends[0]), "It gave up on a pipe that was only empty for now.");
  expect(::write(ends[1], "h", 1) == 1 && !tick(ends[0]), "It gave up after a short read.");
  expect(::write(ends[1], "ello", 4) == 4, "Could not write to the pipe.");
  ::close(ends[1]);

  pollfd readable{ends[0], POLLIN, 0};
  for (int passes = 0; ::poll(&readable, 1, -1) > 0 && !tick(ends[0]); ++passes) {
    expect(passes < 1000, "1000 passes for 5 bytes: poll() keeps returning at once.");
  }
  expect(received == "hello", "It stopped early, with only \"" + received + "\".");
}
