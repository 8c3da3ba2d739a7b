// Chapter 12: a server that sends each line back, to any number of clients, by hand on Fd and Next.

#include <eventloop/eventloop.hpp>

#include "clients.hpp"

using namespace eventloop;
using namespace std::chrono_literals;

class Guest : public Event {
 public:
  explicit Guest(Fd socket) : socket_(std::move(socket)) {}

 private:
  Next tick() override {
    if (unsent_.empty() && !receive()) return Next::done();
    if (!unsent_.empty() && !send()) return Next::done();
    return unsent_.empty() ? Next::when_readable(socket_) : Next::when_writable(socket_);
  }

  // Each of these two returns false when the connection is over.
  bool receive() {
    std::array<char, 4096> buffer{};
    const ssize_t count = ::recv(socket_.get(), buffer.data(), buffer.size(), 0);
    if (count <= 0) return count < 0 && errno == EAGAIN;
    unfinished_.append(buffer.data(), std::size_t(count));
    const std::size_t whole_lines = unfinished_.rfind('\n') + 1;  // 0 when there is none.
    unsent_ = unfinished_.substr(0, whole_lines);
    unfinished_.erase(0, whole_lines);
    return unfinished_.size() < 100'000;  // A line with no end must not fill our memory.
  }

  bool send() {
    const ssize_t count = ::send(socket_.get(), unsent_.data(), unsent_.size(), MSG_NOSIGNAL);
    if (count < 0) return errno == EAGAIN;
    unsent_.erase(0, std::size_t(count));
    return true;
  }

  void cleanup() noexcept override { socket_.close(); }

  Fd socket_;
  std::string unfinished_;
  std::string unsent_;
};

class Door : public Event {
 public:
  explicit Door(Fd listener) : listener_(std::move(listener)) {}

 private:
  Next tick() override {
    Fd socket{::accept4(listener_.get(), nullptr, nullptr, SOCK_NONBLOCK), "its socket"};
    // Out of descriptors, say. The listener stays readable then, so waiting on it would spin.
    if (!socket.is_open() && errno != EAGAIN) return Next::at(loop().now() + 100ms);
    if (socket.is_open()) add<Guest>(std::move(socket));
    return Next::when_readable(listener_);
  }

  void cleanup() noexcept override { listener_.close(); }

  Fd listener_;
};

int main() {
  Fd listener{listening_socket(SOCK_NONBLOCK), "its listener"};
  start_clients(three_awkward_clients, port_of(listener.get()));
  EventLoop loop;
  loop.add<Door>(std::move(listener));
  loop.run();
}
