// Makes a connection without blocking: looks the host up, and tries each of its addresses in turn.
//
//   add<ConnectEvent>(options, [](Result<Fd> socket) { talk_to(std::move(socket.value())); });
#pragma once

#include <sys/socket.h>

#include <deque>

#include "eventloop/beanstalk/types.hpp"
#include "eventloop/process/process_event.hpp"

namespace eventloop::beanstalk {

// "127.0.0.1:11300", "[::1]:11300" or a path.
std::string server_name(const Options& options);

class ConnectEvent : public Event {
 public:
  ConnectEvent(Options options, std::function<void(Result<Fd>)> callback);

  std::string describe() const override { return "connect to " + server_name(options_); }

 private:
  struct Address {
    sockaddr_storage storage{};
    socklen_t size = 0;
  };

  Next start() override;
  Next tick() override;
  void trigger() override;
  void cleanup() noexcept override;

  bool add_numeric_address(const std::string& host);
  void look_up_name();
  void note_addresses(const Result<ProcessOutput>& lookup);
  int connect();

  Options options_;
  std::shared_ptr<ProcessEvent> lookup_;
  std::deque<Address> addresses_;  // The first is the one being tried.
  Fd socket_;
  TimePoint deadline_;
  std::optional<std::system_error> error_;  // From the last try.
  std::function<void(Result<Fd>)> callback_;
};

}  // namespace eventloop::beanstalk
