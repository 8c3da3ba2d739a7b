// A solution to ../05_closed_pipe.cpp.

#include <unistd.h>

#include <array>
#include <string>

std::string received;

// True when done.
bool tick(int pipe) {
  std::array<char, 2> buffer{};
  const ssize_t count = ::read(pipe, buffer.data(), buffer.size());
  if (count > 0) received.append(buffer.data(), static_cast<std::size_t>(count));
  return count == 0;
}

#include "../checks/05_closed_pipe.hpp"
