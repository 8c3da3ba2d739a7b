// A beanstalkd of the test's own, on a Unix socket or a free loopback port.
#pragma once

#include <sys/socket.h>

#include <eventloop/beanstalk/client.hpp>

#include "tests/support/temp_dir.hpp"

// A listening socket on a port that the kernel chose, or at a path.
struct Listener {
  static Listener on_loopback(int family = AF_INET, int backlog = 128);
  static Listener at_path(const std::string& path);

  eventloop::Fd socket;
  eventloop::beanstalk::Options address;
};

class Server {
 public:
  enum class On { UnixSocket, Ipv4, Ipv6 };

  explicit Server(On on = On::UnixSocket);
  Server(const Server&) = delete;
  Server& operator=(const Server&) = delete;
  ~Server() { kill(); }

  const eventloop::beanstalk::Options& address() const { return listener_.address; }
  void signal(int number) const;
  void kill();
  void restart();  // With no jobs, at the same address.

 private:
  TempDir dir_;
  Listener listener_;
  pid_t pid_ = 0;
};
