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
    begin(serve(std::move(handler), Connection{std::move(socket)}));
  }

 private:
  Task<> serve(SharedHandler handler, Connection client) {
    client_ = &client;
    try {
      co_await (*handler)(client);
    } catch (...) {
      if (!was_idle_at_cut_off_) detail::report_connection_error(detail::current_exception_text());
    }
    client_ = nullptr;
  }

  // To close the connection of a client who is saying nothing loses nothing.
  bool cut_off() override {
    was_idle_at_cut_off_ = client_ != nullptr && client_->is_idle();
    return TaskEvent::cut_off() && !was_idle_at_cut_off_;
  }

  const Connection* client_ = nullptr;
  bool was_idle_at_cut_off_ = false;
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
