// A chat server: each line that one guest sends goes to all the others.
// Usage: chat_server [PORT], then talk.cpp, or nc, in two other terminals. Ctrl-C ends it.

#include <iostream>
#include <map>

#include <eventloop/eventloop.hpp>

#include "port.hpp"

using namespace eventloop;

class Room {
 public:
  void admit(Fd socket) {
    const int id = ++last_id_;
    const auto guest =
        add<StreamEvent>(std::move(socket), [this, id](Result<void>) { guests_.erase(id); });
    guests_[id] = guest;
    guest->write("welcome; " + std::to_string(guests_.size()) + " here\n");
    guest->on_line([this, id](std::string_view line) { say(id, std::string{line} + '\n'); });
  }

 private:
  void say(int speaker, const std::string& line) {
    // Without a limit, a guest who never reads would make us keep all that the others say.
    constexpr std::size_t limit = 1'000'000;
    if (line.size() > limit) return guests_.at(speaker)->close();
    for (const auto& [id, guest] : guests_) {
      if (id != speaker) guest->write(line);
      if (guest->unsent() > 2 * limit) guest->cancel();
    }
    // A cancelled event's callback does not run.
    std::erase_if(guests_, [](const auto& entry) { return !entry.second->active(); });
  }

  std::map<int, std::shared_ptr<StreamEvent>> guests_;
  int last_id_ = 0;
};

int main(int argc, char** argv) try {
  Room room;
  EventLoop loop;
  loop.add<SignalEvent>(SIGINT, [&] { loop.quit(); });
  const auto door = loop.add<ListenEvent>(Address{.port = port_from(argc, argv)},
                                          [&](Fd socket) { room.admit(std::move(socket)); });
  loop.step(std::chrono::seconds{0});  // If the port is taken, this throws before we invite anyone.
  const int port = door->address().port;
  std::cout << "listening on 127.0.0.1 " << port
            << "\njoin with: make run EXAMPLE=talk ARGS=" << port << std::endl;
  loop.run();
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
