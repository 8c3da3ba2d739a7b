// A stream on one end of a socket pair. The test is the other side.
#pragma once

#include "tests/events/ends.hpp"

class StreamEventTest : public testing::Test {
 protected:
  std::shared_ptr<StreamEvent> stream_on(Fd fd) {
    return loop.add<StreamEvent>(std::move(fd), [this](const Result<void>& end) {
      log.emplace_back(end ? "ended" : end.error().what());
    });
  }

  void log_lines() {
    stream->on_line([this](std::string_view line) { log.emplace_back(line); });
  }

  void settle() {
    for (int i = 0; i < 100; ++i) loop.step(0s);
  }

  Log log;
  Ends ends = socket_ends();
  Fd& peer = ends.theirs;
  EventLoop loop;
  std::shared_ptr<StreamEvent> stream = stream_on(std::move(ends.ours));
};
