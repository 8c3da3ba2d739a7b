// Which queue a client has selected, and which it watches. The server forgets both with the
// connection, so the client follows its own commands, and repeats them on the next one.
//
//   chosen.note(wire::command(wire::use, {"mail"}));
//   chosen.commands_to_restore();  // "use mail"
#pragma once

#include <set>

#include "eventloop/beanstalk/wire.hpp"

namespace eventloop::beanstalk {

class ChosenQueues {
 public:
  void note(const wire::Command& command) {
    if (command.verb == &wire::use) selected_ = name_in(command);
    if (command.verb == &wire::watch) watched_.insert(name_in(command));
    // The server refuses to ignore the last one.
    if (command.verb == &wire::ignore && watched_.size() > 1) watched_.erase(name_in(command));
  }

  // A new connection uses and watches "default" only.
  std::vector<wire::Command> commands_to_restore() const {
    std::vector<wire::Command> all;
    if (selected_ != "default") all.push_back(wire::command(wire::use, {selected_}));
    for (const std::string& name : watched_) {
      if (name != "default") all.push_back(wire::command(wire::watch, {name}));
    }
    if (!watched_.contains("default")) all.push_back(wire::command(wire::ignore, {"default"}));
    return all;
  }

 private:
  static std::string name_in(const wire::Command& command) {
    const std::size_t begin = command.bytes.find(' ') + 1;
    return command.bytes.substr(begin, command.bytes.find('\r') - begin);
  }

  std::string selected_ = "default";
  std::set<std::string> watched_{"default"};
};

}  // namespace eventloop::beanstalk
