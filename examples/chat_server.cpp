// A chat server: each line that one guest sends goes to all the others.
// Usage: chat_server [PORT], then talk.cpp, or nc, in two other terminals. Ctrl-C ends it.

#include <iostream>
#include <map>
#include <set>

#include <eventloop/eventloop.hpp>

#include "port.hpp"
#include "run_server.hpp"

using namespace eventloop;

class Room {
 public:
  void admit(Fd socket) {
    const int id = ++last_id_;
    const auto guest =
        add<StreamEvent>(std::move(socket), [this, id](Result<void>) { dismiss(id); });
    guests_[id] = guest;
    speakers_.insert(id);
    guest->write("welcome; " + std::to_string(guests_.size()) + " here\n");
    guest->on_line([this, id](std::string_view line) { say(id, std::string{line} + '\n'); });
    // Closing takes a while, and meanwhile nobody should write to a guest who has left.
    guest->on_input_end([this, id] { dismiss(id); });
    guest->on_wind_down([this, id] { has_said_all(id); });
  }

 private:
  void say(int speaker, const std::string& line) {
    // Without a limit, a guest who never reads would make us keep all that the others say.
    constexpr std::size_t limit = 1'000'000;
    if (line.size() > limit) return dismiss(speaker);
    std::vector<int> deaf;
    for (const auto& [id, guest] : guests_) {
      if (id != speaker) guest->write(line);
      if (guest->unsent() <= 2 * limit) continue;
      guest->cancel();  // Its callback will not run.
      deaf.push_back(id);
    }
    for (const int id : deaf) dismiss(id);
  }

  void dismiss(int id) {
    if (const auto entry = guests_.extract(id)) entry.mapped()->close();
    has_said_all(id);
  }

  // At a wind-down, each guest is still owed the others' last lines. So all leave together.
  void has_said_all(int id) {
    speakers_.erase(id);
    if (!speakers_.empty()) return;
    for (const auto& entry : guests_) entry.second->close();
    guests_.clear();
  }

  std::map<int, std::shared_ptr<StreamEvent>> guests_;
  std::set<int> speakers_;  // The guests whose lines we still wait for.
  int last_id_ = 0;
};

int main(int argc, char** argv) try {
  Room room;
  EventLoop loop;
  const auto door = loop.add<ListenEvent>(Address{.port = port_from(argc, argv)},
                                          [&](Fd socket) { room.admit(std::move(socket)); });
  return run_server(loop, *door, "join with: make run EXAMPLE=talk ARGS=");
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
