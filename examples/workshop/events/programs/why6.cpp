// Why stage 6: a socket takes only what it has room for.

#include <sys/socket.h>

#include <array>
#include <iostream>
#include <string>

int main() {
  std::array<int, 2> ends{};
  if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, ends.data()) != 0) return 1;
  const std::string answer(5'000'000, 'x');
  const ssize_t sent = ::send(ends[0], answer.data(), answer.size(), 0);
  std::cout << "no error, and " << sent << " bytes sent of five million\n";
}
