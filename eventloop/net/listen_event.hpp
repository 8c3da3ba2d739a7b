// Accepts connections until it is cancelled. The optional last callback hears why it could not
// listen.
//
//   auto listener = add<ListenEvent>(Address{.port = 7000}, [](Fd socket) {
//     auto stream = add<StreamEvent>(std::move(socket), [](Result<void>) {});
//     stream->on_bytes([stream](std::string_view bytes) { stream->write(bytes); });
//   });
#pragma once

#include <functional>
#include <optional>

#include "eventloop/core/event.hpp"
#include "eventloop/net/socket_file.hpp"
#include "eventloop/support/result.hpp"

namespace eventloop {

class ListenEvent : public Event {
 public:
  using Callback = std::function<void(Result<void>)>;

  // The host is numeric, or "localhost".
  ListenEvent(Address address, std::function<void(Fd)> on_connection, Callback callback = {});

  // On a socket that is listening already, such as one that systemd has passed to the program.
  ListenEvent(Fd listening, std::function<void(Fd)> on_connection, Callback callback = {});

  // With the port that the kernel chose, as soon as add() has returned.
  const Address& address() const { return address_; }

  std::string describe() const override { return "listen on " + to_string(address_); }

 private:
  Next start() override;
  Next tick() override;
  void trigger() override;
  void cleanup() noexcept override;
  void wind_down() override;
  bool cut_off() override;

  Result<void> listen();
  Next accept_some();
  Next pause(const std::system_error& error);

  Address address_;
  Fd socket_;
  std::optional<detail::SocketFile> file_;
  bool was_passed_in_ = false;
  std::optional<int> accepts_left_;  // Once the loop is winding down.
  bool has_warned_ = false;
  Result<void> result_;
  std::function<void(Fd)> on_connection_;
  Callback callback_;
};

}  // namespace eventloop
