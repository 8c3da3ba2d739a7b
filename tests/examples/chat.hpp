// The chat_server example, and guests for it.
#pragma once

#include "tests/examples/listening.hpp"

class Chat : public Listening {
 public:
  explicit Chat(const Command& command = example("chat_server")) : Listening(command) {}

  static std::string line_for(const Fd& guest) { return text_for(guest, "\n"); }
};
