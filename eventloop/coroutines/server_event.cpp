#include "eventloop/coroutines/server_event.hpp"

#include "eventloop/core/event_loop.hpp"
#include "eventloop/coroutines/sender.hpp"
#include "eventloop/support/callback.hpp"
#include "eventloop/support/text.hpp"

namespace eventloop {
namespace {

using SharedHandler = std::shared_ptr<const ServerEvent::Handler>;

class ClientTask : public TaskEvent {
 public:
  ClientTask(SharedHandler handler, Fd socket) {
    serves_a_client_ = true;
    begin(server(std::move(handler), Connection{std::move(socket)}));
  }

 private:
  Task<> server(SharedHandler handler, Connection client) {
    client_ = &client.state_for_server();
    client_->serves_a_client = true;
    // A client that has just connected is about to speak. A restart must not turn it away as idle.
    client_->first_request_by = loop().now() + std::chrono::milliseconds{250};
    try {
      co_await (*handler)(client);
    } catch (...) {
      if (ending_ != Ending::CutOffIdle) {
        detail::report_connection_error(detail::current_exception_text());
      }
      if (ending_ == Ending::CutOffBusy) client.abort();
    }
    client_ = nullptr;
  }

  // To close the connection of a client who is saying nothing loses nothing.
  bool cut_off() override {
    ending_ = client_ != nullptr && client_->is_idle() ? Ending::CutOffIdle : Ending::CutOffBusy;
    return TaskEvent::cut_off() && ending_ == Ending::CutOffBusy;
  }

  enum class Ending { ByItself, CutOffIdle, CutOffBusy };
  Ending ending_ = Ending::ByItself;
  detail::ConnectionState* client_ = nullptr;
};

std::function<void(Fd)> start_a_task_with(ServerEvent::Handler handler) {
  const SharedHandler shared =
      std::make_shared<ServerEvent::Handler>(detail::required(std::move(handler)));
  return [shared](Fd socket) { add<ClientTask>(shared, std::move(socket)); };
}

}  // namespace

ServerEvent::ServerEvent(Address address, Handler handler, Callback callback)
    : ListenEvent(std::move(address), start_a_task_with(std::move(handler)), std::move(callback)) {}

ServerEvent::ServerEvent(Fd listening, Handler handler, Callback callback)
    : ListenEvent(std::move(listening), start_a_task_with(std::move(handler)),
                  std::move(callback)) {}

}  // namespace eventloop
