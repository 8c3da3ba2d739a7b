// What every test file starts with: the library, GoogleTest, and a few helpers.
#pragma once

#include <fcntl.h>
#include <unistd.h>

#include <filesystem>
#include <functional>
#include <string>
#include <thread>
#include <vector>

#include <eventloop/eventloop.hpp>
#include <gmock/gmock.h>

#include "tests/support/temp_dir.hpp"

using namespace eventloop;
using namespace std::chrono_literals;
using testing::AllOf;
using testing::Contains;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::MatchesRegex;
using testing::Not;
using testing::SizeIs;
using testing::StartsWith;
using testing::UnorderedElementsAre;

using Log = std::vector<std::string>;

// An event whose four steps are given in place: loop.add<Probe>(Steps{.tick = ...}).
struct Steps {
  std::function<Next(Event&)> start = [](Event&) { return Next::again(); };
  std::function<Next(Event&)> tick = [](Event&) { return Next::done(); };
  std::function<void()> trigger = [] {};
  std::function<void()> cleanup = [] {};
};

class Probe : public Event {
 public:
  explicit Probe(Steps steps = {}) : steps_(std::move(steps)) {}

  int ticks = 0;
  int triggers = 0;
  int cleanups = 0;

 private:
  Next start() override { return steps_.start(*this); }
  Next tick() override;
  void trigger() override;
  void cleanup() noexcept override;

  Steps steps_;
};

// Steps for an event that never ends: it always answers `answer()`.
Steps always(const std::function<Next()>& answer);

// The text of the exception of this type that `action` throws.
template <class Error>
std::string thrown(const std::function<void()>& action) {
  try {
    action();
  } catch (const Error& error) {
    return error.what();
  }
  return "(nothing was thrown)";
}

// How far a virtual loop's clock has come.
inline Duration elapsed(const EventLoop& loop) { return loop.now().time_since_epoch(); }

// Steps the loop until the condition holds.
void run_until(EventLoop& loop, const std::function<bool()>& condition);

// Waits for something that another process will do. False if it has not after a long time.
bool eventually(const std::function<bool()>& condition);

// Runs a program to its end.
ProcessOutput run_program(const Program& program);
inline Command shell(const std::string& script) { return Command{{"sh", "-c", script}}; }

// Runs a test's body in a child process, where it may change what belongs to the whole process.
ProcessOutput isolated(const std::function<void()>& body);

// The path of a program that was built beside this suite, such as "examples/tour".
std::string built(const std::string& program);

std::string content_of(const std::string& path);
std::vector<std::string> lines_of(const std::string& text);
std::string random_bytes(std::size_t size);
void put(const Fd& fd, const std::string& bytes);

std::size_t open_descriptors();
std::size_t resident_bytes();
bool has_children();       // Zombies count.
bool is_alive(pid_t pid);  // Zombies do not.

// Makes a system call fail with this errno, in this process and its children, for good. It can be
// only those calls in which one argument has certain bits.
struct Argument {
  unsigned index = 0;
  unsigned mask = 0;
  unsigned value = 0;
};
void break_system_call(long number, int error, Argument only = {});
