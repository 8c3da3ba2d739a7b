// Stage 6: one event takes each client who connects, and another talks to one client.
#pragma once

#include "examples/workshop/events/given.hpp"

class Listener : public Event {
 public:
  Listener(int port, std::function<void(Fd socket)> on_client)
      : port_(port), on_client_(std::move(on_client)) {}

  int port() const { return port_; }

 private:
  Next tick() override { return Next::done(); }

  int port_;
  std::function<void(Fd socket)> on_client_;
};

class Connection : public Event {
 public:
  using OnBytes = std::function<void(std::string_view bytes)>;
  using OnClosed = std::function<void(int error)>;

  Connection(Fd socket, OnBytes on_bytes, OnClosed on_closed)
      : socket_(std::move(socket)),
        on_bytes_(std::move(on_bytes)),
        on_closed_(std::move(on_closed)) {}

  void write(std::string_view /*bytes*/) {}

 private:
  Next tick() override { return Next::done(); }

  Fd socket_;
  OnBytes on_bytes_;
  OnClosed on_closed_;
};
