// Readers of stdin that follow each other: what one was cancelled before using goes to the next.

#include <sys/wait.h>

#include "tests/support/test.hpp"

namespace {

// Each test runs twice: with a pipe as stdin, and with a file.
struct StandardInput : testing::TestWithParam<std::string> {
  ~StandardInput() override { ::dup2(real_stdin.get(), STDIN_FILENO); }

  void input_is(const std::string& text) {
    Pipe pipe = make_pipe();
    put(pipe.write_end, text);
    const Fd file{::open(dir.write("input " + text, text).c_str(), O_RDONLY)};
    ::dup2(GetParam() == "pipe" ? pipe.read_end.get() : file.get(), STDIN_FILENO);
  }

  // Reads as a prompt does, and then calls `then`.
  void take_one_line(const std::function<void()>& then = [] {}) {
    EventLoop loop;
    std::shared_ptr<Event> reader;
    reader = loop.add<ReadLinesEvent>("/dev/stdin", [&](std::string_view line) {
      reader->cancel();
      then();
      log.emplace_back(line);
    });
    loop.run();
  }

  std::shared_ptr<Event> take_lines(EventLoop& loop) {
    return loop.add<ReadLinesEvent>("/dev/stdin", [&](auto line) { log.emplace_back(line); });
  }

  const Fd real_stdin{::dup(STDIN_FILENO)};
  TempDir dir;
  Log log;
};

INSTANTIATE_TEST_SUITE_P(From, StandardInput, testing::Values("pipe", "file"));

TEST_P(StandardInput, EachReaderGoesOnWhereTheLastWasCancelled) {
  input_is("a\nb\r\nc\nd");
  take_one_line();
  take_one_line();
  EventLoop loop;
  loop.add<ReadFileEvent>("/dev/stdin", [&](auto rest) { log.push_back(rest.value()); });
  loop.run();
  EXPECT_THAT(log, ElementsAre("a", "b", "c\nd"));
}

TEST_P(StandardInput, EvenInANestedLoopThatRunsBeforeItsCleanup) {
  input_is("outer\ninner\nlast\n");
  take_one_line([&] { take_one_line(); });
  take_one_line();
  EXPECT_THAT(log, ElementsAre("inner", "outer", "last"));
}

TEST_P(StandardInput, EvenWhenTheNextWasAddedFirstAndALineIsUnfinished) {
  input_is("one\nunfinished");
  EventLoop loop;
  const auto first = take_lines(loop);
  run_until(loop, [&] { return !log.empty(); });
  EventLoop other;
  take_lines(other);
  first->cancel();
  other.run();
  EXPECT_THAT(log, ElementsAre("one", "unfinished"));
}

TEST_P(StandardInput, ACancelledReadOfTheWholeLeavesAllOfIt) {
  input_is("a\nb\n");
  EventLoop loop;
  const auto whole = loop.add<ReadFileEvent>("/dev/stdin", [](const auto&) { ADD_FAILURE(); });
  loop.step();
  whole->cancel();
  take_one_line();  // Before its cleanup ...
  loop.run();
  take_one_line();  // ... and after.
  EXPECT_THAT(log, ElementsAre("a", "b"));
}

TEST_P(StandardInput, OnlyAFileIsWoundBackForTheNextProgram) {
  input_is("a\nb\n");
  take_one_line();
  EXPECT_EQ(::lseek(STDIN_FILENO, 0, SEEK_CUR), GetParam() == "file" ? 2 : -1);
}

TEST_P(StandardInput, WhatIsLeftOfOneInputIsNotPartOfAnother) {
  input_is("a\nleft over\n");
  take_one_line();
  input_is("b\n");
  take_one_line();
  EXPECT_THAT(log, ElementsAre("a", "b"));
}

TEST_P(StandardInput, NothingIsRepeatedBecauseAForkedChildDestroyedTheLoop) {
  input_is("a\nunfinished");
  auto loop = std::make_unique<EventLoop>();
  take_lines(*loop);
  run_until(*loop, [&] { return !log.empty(); });
  const pid_t child = ::fork();
  if (child == 0) {
    loop.reset();
    ::_exit(0);
  }
  ::waitpid(child, nullptr, 0);
  loop->run();
  EXPECT_THAT(log, ElementsAre("a", "unfinished"));
}

}  // namespace
