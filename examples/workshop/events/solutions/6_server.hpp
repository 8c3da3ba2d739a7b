// Stage 6: one event takes each client who connects, and another talks to one client.
#pragma once

#include "examples/workshop/events/given.hpp"

class Listener : public Event {
 public:
  Listener(int port, std::function<void(Fd socket)> on_client)
      : port_(port), on_client_(std::move(on_client)) {}

  int port() const { return port_; }

 private:
  static constexpr int flags = SOCK_NONBLOCK | SOCK_CLOEXEC;  // A client's socket inherits neither.

  Next start() override {
    socket_ = Fd{checked("socket", ::socket(AF_INET, SOCK_STREAM | flags, 0))};
    // Or the port is refused for a minute after a restart, while old connections fade away.
    const int yes = 1;
    ::setsockopt(socket_.get(), SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes);

    sockaddr_in address{};
    address.sin_family = AF_INET;
    address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    address.sin_port = htons(static_cast<std::uint16_t>(port_));
    auto* const any_address = reinterpret_cast<sockaddr*>(&address);
    socklen_t size = sizeof address;
    checked("bind", ::bind(socket_.get(), any_address, size));
    checked("listen", ::listen(socket_.get(), SOMAXCONN));
    checked("getsockname", ::getsockname(socket_.get(), any_address, &size));
    port_ = ntohs(address.sin_port);
    return Next::when_readable(socket_);
  }

  Next tick() override {
    Fd client{::accept4(socket_.get(), nullptr, nullptr, flags)};
    if (client.is_open()) on_client_(std::move(client));
    return Next::when_readable(socket_);
  }

  void cleanup() noexcept override {
    socket_.close();
    on_client_ = nullptr;
  }

  static int checked(const char* call, int result) {
    if (result < 0) throw std::system_error{errno, std::generic_category(), call};
    return result;
  }

  int port_;
  std::function<void(Fd socket)> on_client_;
  Fd socket_;
};

class Connection : public Event {
 public:
  using OnBytes = std::function<void(std::string_view bytes)>;
  using OnClosed = std::function<void(int error)>;

  Connection(Fd socket, OnBytes on_bytes, OnClosed on_closed)
      : socket_(std::move(socket)),
        on_bytes_(std::move(on_bytes)),
        on_closed_(std::move(on_closed)) {}

  void write(std::string_view bytes) {
    if (!active()) return;
    unsent_ += bytes;
    wake();
  }

 private:
  Next tick() override {
    if (wants_input()) receive();
    if (!unsent_.empty()) send();
    if (error_ != 0 || (input_has_ended_ && unsent_.empty())) return Next::done();
    Next next = Next::when_woken();
    if (wants_input()) next |= Next::when_readable(socket_);
    if (!unsent_.empty()) next |= Next::when_writable(socket_);
    return next;
  }

  // Back-pressure: what we do not read fills the kernel's buffers, and then the client has to wait.
  bool wants_input() const { return !input_has_ended_ && unsent_.size() <= 65536; }

  void receive() {
    std::array<char, 65536> chunk{};
    const ssize_t count = ::recv(socket_.get(), chunk.data(), chunk.size(), 0);
    if (count < 0 && errno != EAGAIN) error_ = errno;
    if (count == 0) input_has_ended_ = true;
    if (count > 0) on_bytes_({chunk.data(), static_cast<std::size_t>(count)});
  }

  // Without MSG_NOSIGNAL, a client who has left would end the whole server with SIGPIPE.
  void send() {
    const ssize_t count = ::send(socket_.get(), unsent_.data(), unsent_.size(), MSG_NOSIGNAL);
    if (count < 0 && errno != EAGAIN) error_ = errno;
    if (count > 0) unsent_.erase(0, static_cast<std::size_t>(count));
  }

  void trigger() override { on_closed_(error_); }

  void cleanup() noexcept override {
    socket_.close();
    on_bytes_ = nullptr;
    on_closed_ = nullptr;
  }

  Fd socket_;
  OnBytes on_bytes_;
  OnClosed on_closed_;
  std::string unsent_;
  bool input_has_ended_ = false;
  int error_ = 0;
};
