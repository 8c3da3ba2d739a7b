// Chapter 13, with a bug on purpose: it prints the right thing every time, on this machine.

#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <iostream>

#include <eventloop/eventloop.hpp>

using namespace eventloop;

// Prints each order that comes in, until the customer hangs up.
class Shop : public Event {
 public:
  explicit Shop(Fd socket) : socket_(std::move(socket)) {}

 private:
  Next tick() override {
    std::array<char, 100> order{};
    const ssize_t count = ::read(socket_.get(), order.data(), order.size() - 1);
    if (count == 0) return Next::done();
    if (count > 0) std::cout << "ordered: " << order.data() << '\n';
    return Next::when_readable(socket_);
  }

  Fd socket_;
};

int main() {
  std::array<int, 2> ends{};
  if (::socketpair(AF_UNIX, SOCK_STREAM, 0, ends.data()) != 0) return 1;
  if (::write(ends[0], "250 cakes", 9) != 9) return 1;
  ::close(ends[0]);

  EventLoop loop;
  loop.add<Shop>(Fd{ends[1]});
  loop.run();
}
