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

#include "eventloop/net/endpoint.hpp"
#include "eventloop/net/lookup.hpp"
#include "eventloop/support/delay.hpp"

namespace eventloop {

class ConnectEvent : public Event, public std::enable_shared_from_this<ConnectEvent> {
 public:
  using Callback = std::function<void(Result<Fd>)>;

  // The timeout is for each address, and for looking up a name unless that is given its own.
  ConnectEvent(Address address, Delay timeout, Callback callback,
               std::optional<Delay> lookup_timeout = std::nullopt);

  // The code of the error when a name has no address. Other errors have the system's codes.
  static std::error_code unknown_host();

  std::string describe() const override { return "connect to " + to_string(address_); }

 private:
  Next start() override;
  Next tick() override;
  void trigger() override;
  void cleanup() noexcept override;
  void wind_down() override {}  // It goes on as usual.
  bool cut_off() override;

  Next while_looking_up();
  Next while_connecting();
  void add_endpoint(const std::string& numeric_host);
  void note_failure(int error);
  int connect();

  Address address_;
  Duration timeout_;
  Duration lookup_timeout_;
  bool needs_lookup_ = false;
  std::shared_ptr<detail::Lookup> lookup_;
  std::list<detail::Endpoint> endpoints_;  // The first is the one being tried.
  Fd socket_;
  TimePoint deadline_;
  std::optional<std::system_error> error_;
  Callback callback_;
};

}  // namespace eventloop
