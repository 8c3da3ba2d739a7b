// A ListenEvent that runs a coroutine for each client, and closes the connection when that returns.
// An exception from it ends that connection alone, with a line on stderr.
//
//   Task<> greet(Connection& client) { co_await client.write("hello\n"); }
//   loop.add<ServerEvent>(Address{.port = 7000}, greet);
#pragma once

#include "eventloop/coroutines/connection.hpp"
#include "eventloop/net/listen_event.hpp"

namespace eventloop {

class ServerEvent : public ListenEvent {
 public:
  using Handler = std::function<Task<>(Connection&)>;  // It is kept until its last client has gone.

  ServerEvent(Address address, Handler handler, Callback callback = {});
  ServerEvent(Fd listening, Handler handler, Callback callback = {});
};

}  // namespace eventloop
