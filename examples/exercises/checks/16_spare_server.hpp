// The check for ../16_spare_server.cpp, which includes it.

#include "expect.hpp"

struct Trial {
  std::string what;
  Duration main_takes;
  Duration spare_takes;
  std::string wanted;
  bool main_fails = false;
  Duration cancel_after = 24h;
};

const std::string both_are_asked = "0 ms: main is asked. 1000 ms: spare is asked. ";
const std::vector<Trial> trials{
    {"the main server is quick", 300ms, 100ms, "0 ms: main is asked. 300 ms: main's answer. "},
    {"the main server is very slow", 1h, 200ms, both_are_asked + "1200 ms: spare's answer. "},
    {"the main server is late, but first", 1500ms, 2s, both_are_asked + "1500 ms: main's answer. "},
    {"the spare is just in time", 1h, 3900ms, both_are_asked + "4900 ms: spare's answer. "},
    {"both are too slow", 1h, 4100ms, both_are_asked + "5000 ms: nothing. "},
    {"the main server fails", 300ms, 100ms, "0 ms: main is asked. 300 ms: main's error. ", true},
    {"look_up() is cancelled", 1h, 1h, both_are_asked + "2000 ms: cancelled. ", false, 2s}};

const Trial* trial = nullptr;
TimePoint began;
std::string story;
int open_questions = 0;

void note(const std::string& news) {
  story += in_ms(EventLoop::current().now() - began) + ": " + news + ". ";
}

struct OpenQuestion {
  OpenQuestion() { ++open_questions; }
  ~OpenQuestion() { --open_questions; }
};

Task<std::string> ask(std::string server) {
  expect(server == "main" || server == "spare", "No server is named " + shown(server) + ".");
  const OpenQuestion question;
  note(server + " is asked");
  const Duration time = server == "main" ? trial->main_takes : trial->spare_takes;
  co_await sleep_for(time);
  if (server == "main" && trial->main_fails) throw std::runtime_error("main's error");
  co_return server + "'s answer";
}

Task<> note_the_outcome() {
  try {
    const std::optional<std::string> answer = co_await look_up();
    note(answer.value_or("nothing"));
  } catch (const std::exception& error) {
    note(error.what());
  }
}

Task<> run_the_trial() {
  const bool has_ended = co_await within(trial->cancel_after, note_the_outcome());
  if (!has_ended) note("cancelled");
  expect_same("When " + trial->what, trial->wanted, story);
  expect(open_questions == 0, "When " + trial->what + ", a question is left open: cancel it.");
}

int main() {
  for (const Trial& next : trials) {
    EventLoop loop{Time::Virtual};
    trial = &next;
    began = loop.now();
    story.clear();
    loop.add<TaskEvent>(run_the_trial());
    loop.run();
    expect_same("When " + trial->what + ", and afterwards", trial->wanted, story);
  }
  return solved();
}
