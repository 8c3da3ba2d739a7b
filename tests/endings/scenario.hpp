// What the scenarios in this folder share. Each is interrupted at every pass: see every_pass.hpp.
#pragma once

#include "examples/unlucky/unlucky.hpp"
#include "tests/support/every_pass.hpp"
#include "tests/support/test.hpp"

// As it is, and then with bad luck.
inline void expect_every_ending_to_be_right(const Trial::Scenario& scenario,
                                            Duration grace = 10ms) {
  EXPECT_EQ(fault_at_any_pass(scenario, grace), "");
  const unlucky::Spell spell{7};
  EXPECT_EQ(fault_at_any_pass(scenario, grace), "") << "with bad luck";
}

// One end of a conversation: a stream that notes what it is given and what it gets.
struct Party {
  void write(std::string_view bytes) {
    if (stream->write(bytes)) written += bytes;
  }
  bool has_succeeded() const { return result && *result; }

  std::shared_ptr<StreamEvent> stream;
  std::string written;
  std::string received;
  std::optional<Result<void>> result;  // Empty if it was cancelled.
};

inline Party& add_party(Trial& trial, Fd fd) {
  auto& party = trial.keep<Party>();
  party.stream = trial.add<StreamEvent>(
      std::move(fd), trial.once([&party](const Result<void>& end) { party.result = end; }));
  return party;
}

inline void listen_to(Party& party, const std::function<void(std::string_view)>& then = nullptr) {
  party.stream->on_bytes([&party, then](std::string_view bytes) {
    party.received += bytes;
    if (then) then(bytes);
  });
}

// Each byte that was written has arrived, or a Result has failed.
inline void expect_no_silent_loss(Trial& trial, const Party& from, const Party& to) {
  trial.expect(from.written.starts_with(to.received), "other bytes arrived than were written");
  if (!from.has_succeeded() || !to.has_succeeded()) return;
  trial.expect(to.received == from.written, "bytes were lost, and both ends succeeded");
}
