// A chat server from two custom Events: each line that one client sends goes to all the others.
// Usage: chat_server [PORT], then `nc 127.0.0.1 PORT` in two other terminals. Ctrl-C ends it.

#include <netinet/in.h>
#include <sys/socket.h>

#include <array>
#include <iostream>
#include <set>

#include <eventloop/eventloop.hpp>

using namespace eventloop;
using namespace std::chrono_literals;

class Guest;
using Room = std::set<Guest*>;

class Guest : public Event {
 public:
  Guest(Fd socket, Room& room) : socket_(std::move(socket)), room_(room) {}

 private:
  Next start() override {
    room_.insert(this);
    unsent_ = "welcome; " + std::to_string(room_.size()) + " here\n";
    return Next::again();
  }

  Next tick() override {
    // Without a limit, one guest who never reads, or never ends a line, could use up our memory.
    if (!receive() || !send() || unsent_.size() + unfinished_.size() > 1'000'000) {
      return Next::done();
    }
    if (unsent_.empty()) return Next::when_readable(socket_);
    return Next::when_readable(socket_) | Next::when_writable(socket_);
  }

  void cleanup() noexcept override {
    room_.erase(this);
    socket_.close();
  }

  bool receive() {
    std::array<char, 4096> buffer{};
    const ssize_t count = ::recv(socket_.get(), buffer.data(), buffer.size(), 0);
    if (count <= 0) return count < 0 && errno == EAGAIN;
    unfinished_.append(buffer.data(), static_cast<std::size_t>(count));
    const std::size_t whole_lines = unfinished_.rfind('\n') + 1;  // 0 when there is none.
    for (Guest* other : room_) {
      if (other == this) continue;
      other->unsent_.append(unfinished_, 0, whole_lines);
      other->wake();
    }
    unfinished_.erase(0, whole_lines);
    return true;
  }

  bool send() {
    const ssize_t count = ::send(socket_.get(), unsent_.data(), unsent_.size(), MSG_NOSIGNAL);
    if (count > 0) unsent_.erase(0, static_cast<std::size_t>(count));
    return count >= 0 || errno == EAGAIN;
  }

  Fd socket_;
  Room& room_;
  std::string unfinished_;
  std::string unsent_;
};

class Door : public Event {
 public:
  Door(std::uint16_t port, Room& room) : room_(room) {
    sockaddr_in address{AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}, {}};
    auto* const generic = reinterpret_cast<sockaddr*>(&address);
    socklen_t size = sizeof address;
    const int on = 1;
    ::setsockopt(socket_.get(), SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
    if (::bind(socket_.get(), generic, size) != 0 || ::listen(socket_.get(), SOMAXCONN) != 0 ||
        ::getsockname(socket_.get(), generic, &size) != 0) {
      throw std::system_error(errno, std::generic_category(), "listen");
    }
    std::cout << "join with nc or telnet: nc 127.0.0.1 " << ntohs(address.sin_port) << std::endl;
  }

 private:
  Next tick() override {
    Fd guest{::accept4(socket_.get(), nullptr, nullptr, SOCK_NONBLOCK | SOCK_CLOEXEC)};
    // With no descriptor to give the newcomer, our socket stays readable: waiting on it would spin.
    if (!guest.is_open() && (errno == EMFILE || errno == ENFILE)) {
      if (!std::exchange(is_full_, true)) std::perror("accept");
      return Next::at(loop().now() + 100ms);
    }
    is_full_ = false;
    if (guest.is_open()) add<Guest>(std::move(guest), room_);
    return Next::when_readable(socket_);
  }

  Fd socket_{::socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0)};
  Room& room_;
  bool is_full_ = false;
};

int main(int argc, char** argv) try {
  Room room;  // Before the loop, so that it is still there for the guests' cleanup().
  EventLoop loop;
  loop.add<SignalEvent>(SIGINT, [&] { loop.quit(); });
  loop.add<Door>(static_cast<std::uint16_t>(argc > 1 ? std::stoi(argv[1]) : 0), room);
  loop.run();
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
