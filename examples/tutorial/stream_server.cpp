// Chapter 12: line_server.cpp again, with the library's events in place of Door and Guest.

#include <eventloop/eventloop.hpp>

#include "clients.hpp"

using namespace eventloop;

int main() {
  EventLoop loop;
  const auto door = loop.add<ListenEvent>(Address{}, [](Fd socket) {
    const auto guest = add<StreamEvent>(std::move(socket), [](Result<void>) {});
    guest->on_line([guest](std::string_view line) { guest->write(std::string{line} + '\n'); });
  });
  start_clients(three_awkward_clients, door->address().port);
  loop.run();
}
