// The check for ../15_try_again.cpp, which includes it.

#include "expect.hpp"

struct File {
  int failures;  // Before a try succeeds.
  std::string wanted_waits;
  std::string wanted_outcome;
  std::string waits{};  // After each try: until the next one, or until the task ended.
  std::string outcome = "it never ended";
  int tries = 0;
  TimePoint last_try_ended{};

  void note_wait() {
    if (tries > 0) waits += in_ms(EventLoop::current().now() - last_try_ended) + ", ";
  }
};

// They are all downloaded at once. Each name says what that download does.
std::map<std::string, File> files{
    {"always fails", {99, "1000 ms, 2000 ms, 4000 ms, 0 ms, ", "threw: error 4"}},
    {"fails once", {1, "1000 ms, 0 ms, ", "returned: text 2"}},
    {"fails three times", {3, "1000 ms, 2000 ms, 4000 ms, 0 ms, ", "returned: text 4"}},
    {"succeeds at once", {0, "0 ms, ", "returned: text 1"}}};

Task<std::string> download(std::string name) {
  expect(files.contains(name),
         "It kept only the address of `name`, and the caller has moved on to " + shown(name) + ".");
  File& file = files.at(name);
  file.note_wait();
  const int number = ++file.tries;
  expect(number <= 4, "A download that " + name + " was tried a fifth time.");
  co_await sleep_for(300ms);
  file.last_try_ended = EventLoop::current().now();
  if (number <= file.failures) throw std::runtime_error("error " + text(number));
  co_return "text " + text(number);
}

Task<> note_the_outcome(Task<std::string> task, File& file) {
  try {
    const std::string content = co_await task;
    file.outcome = "returned: " + content;
  } catch (const std::exception& error) {
    file.outcome = std::string{"threw: "} + error.what();
  }
  file.note_wait();
}

int main() {
  std::string name;
  EventLoop loop{Time::Virtual};
  for (auto& entry : files) {
    name = entry.first;
    loop.add<TaskEvent>(note_the_outcome(download_patiently(name), entry.second));
  }
  name = "something else";
  loop.run();
  for (const auto& [what, file] : files) {
    expect_same("For a download that " + what + ", your task", file.wanted_outcome, file.outcome);
    expect_same("For a download that " + what + ", the loop's time after each try",
                file.wanted_waits, file.waits);
  }
  return solved();
}
