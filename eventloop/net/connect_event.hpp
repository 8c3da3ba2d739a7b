// Makes a connection without blocking: looks the host up, and tries each of its addresses in turn.
//
//   add<ConnectEvent>(Address{.host = "localhost", .port = 7000}, 1s, [](Result<Fd> socket) {
//     auto stream = add<StreamEvent>(std::move(socket.value()));
//     stream->write("hello\n");
//     stream->close();
//   });
#pragma once

#include <functional>
#include <list>
#include <optional>

#include "eventloop/net/detail/endpoint.hpp"
#include "eventloop/process/process_event.hpp"
#include "eventloop/support/delay.hpp"

namespace eventloop {

class ConnectEvent : public Event {
 public:
  using Callback = std::function<void(Result<Fd>)>;

  // The timeout is for each address, and for looking up a name unless that is given its own.
  ConnectEvent(Address address, Delay timeout, Callback callback,
               std::optional<Delay> lookup_timeout = std::nullopt);

  // The code of the error when the look-up fails. Other errors have the system's codes.
  static std::error_code unknown_host();

  std::string describe() const override { return "connect to " + to_string(address_); }

 private:
  Next start() override;
  Next tick() override;
  void trigger() override;
  void cleanup() noexcept override;
  void wind_down() override {}  // It has been begun, and its timeout bounds it.

  void look_up_name();
  void note_endpoints(const Result<ProcessOutput>& lookup);
  void note_unknown_host(const std::string& why);
  int connect();

  Address address_;
  Duration timeout_;
  Duration lookup_timeout_;
  std::shared_ptr<ProcessEvent> lookup_;
  std::list<detail::Endpoint> endpoints_;  // The first is the one being tried.
  Fd socket_;
  TimePoint deadline_;
  std::optional<std::system_error> error_;  // From the last try.
  Callback callback_;
};

}  // namespace eventloop
