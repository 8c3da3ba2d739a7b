// A Child, a Job or a Supervisor, on a loop of its own, with all that its callbacks were told.
#pragma once

#include "check.hpp"

namespace checks {

template <class E>
struct Running {
  explicit Running(const std::vector<std::string>& argv, eventloop::Time time = {}) : loop(time) {
    std::string words;
    for (const std::string& word : argv) words += (words.empty() ? "{\"" : "\", \"") + word;
    note_given(words + "\"}");
    const auto on_output = [this, copy = captured](std::string_view bytes) {
      expect(event != nullptr, "on_output ran inside add().");
      expect_no_cancel("on_output");
      output += bytes;
      if (after_output) after_output();
    };
    const auto on_end = [this, copy = captured](int given_error, int status) {
      expect(event != nullptr, "on_end ran inside add().");
      expect_no_cancel("on_end");
      error = given_error;
      endings.push_back(status_in_words(status));
      if (after_end) after_end();
    };
    event = loop.add<E>(argv, on_output, on_end);
  }

  void await_output(const std::string& text) {
    run_until(
        loop, [&] { return output.ends_with(text); },
        "What the program had printed did not reach on_output while it was still running.");
  }

  void finish(const std::string& if_never = "The program had exited, but the event never ended.") {
    run_to_end(loop, if_never);
    expect(!endings.empty(), "on_end never ran.");
    expect(endings.size() == 1, "on_end ran more than once.");
  }

  void expect_ending(const std::string& wanted) const {
    expect_error(error, 0);
    expect(endings.back() == wanted,
           "The status said " + endings.back() + ", and not " + wanted + '.');
  }

  void cancel() {
    event->cancel();
    is_cancelled = true;
  }

  void expect_no_cancel(const std::string& callback) const {
    const bool is_cleaned_up = event->current_stage() == Event::Stage::Removed;
    expect(!is_cancelled,
           callback + " ran after cancel()" + (is_cleaned_up ? "." : ", and before cleanup()."));
  }

  void expect_nothing_left() const {
    expect_no_child();
    descriptors.expect_all_closed();
    captured.expect_let_go();
  }

  std::string output;
  int error = 0;
  std::vector<std::string> endings;
  std::function<void()> after_output;
  std::function<void()> after_end;
  Captured captured;
  bool is_cancelled = false;
  EventLoop loop;
  Descriptors descriptors;
  std::shared_ptr<E> event;
};

// Cancels an E at each pass of a short program's life.
template <class E>
void can_be_cancelled_at_any_pass() {
  cancel_at_every_pass([](Trial& trial) {
    std::string& output = trial.keep<std::string>();
    const auto on_end = trial.once([&](int error, int /*status*/) {
      trial.expect(error != 0 || output == "one\ntwo\n", "on_end ran before all of the output");
    });
    trial.add<E>(
        shell("echo one; echo two"), [&output](std::string_view bytes) { output += bytes; },
        on_end);
  });
}

}  // namespace checks
