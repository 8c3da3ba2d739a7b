#include <sys/wait.h>

#include "tests/support/test.hpp"

namespace {

struct ReadLines : testing::Test {
  std::shared_ptr<ReadLinesEvent> start(const std::string& path) {
    lines.clear();
    return loop.add<ReadLinesEvent>(
        path, [this](std::string_view line) { lines.emplace_back(line); },
        [this](Result<std::size_t> result) { count = std::move(result); });
  }

  Log lines_in(const std::string& content) {
    start(dir.write("file", content));
    loop.run();
    EXPECT_EQ(count.value(), lines.size());
    return lines;
  }

  // One line, as a prompt would read it.
  void take_one_line(const std::string& path) {
    std::shared_ptr<ReadLinesEvent> event;
    event = loop.add<ReadLinesEvent>(path, [&](std::string_view line) {
      lines.emplace_back(line);
      event->cancel();
    });
    loop.run();
  }

  static std::string path_of(const Fd& fd) { return "/dev/fd/" + std::to_string(fd.get()); }

  TempDir dir;
  Log lines;
  Result<std::size_t> count = 999;
  EventLoop loop;
};

TEST_F(ReadLines, EndInLfCrlfOrTheEndOfTheInput) {
  EXPECT_THAT(lines_in("a\nb\r\n\n\r\nc\rd\ne"), ElementsAre("a", "b", "", "", "c\rd", "e"));
  EXPECT_THAT(lines_in("a\n"), ElementsAre("a"));
  EXPECT_THAT(lines_in(""), IsEmpty());
}

TEST_F(ReadLines, AreTheSameWhereverAPieceEnds) {
  for (const std::size_t size : {65534U, 65535U, 65536U, 200'000U}) {
    const std::string line(size, 'x');
    EXPECT_TRUE(lines_in(line + "\r\nnext") == (Log{line, "next"})) << size;
  }
}

TEST_F(ReadLines, ArriveAsSoonAsTheyAreWhole) {
  const Pipe pipe = make_pipe();
  start(path_of(pipe.read_end));
  put(pipe.write_end, "one\ntw");
  loop.step();
  EXPECT_THAT(lines, ElementsAre("one"));
  put(pipe.write_end, "o\n");
  loop.step();
  EXPECT_THAT(lines, ElementsAre("one", "two"));
}

TEST_F(ReadLines, StopAtOnceWhenCancelled) {  // Rule 5.
  take_one_line(dir.write("file", "a\nb\n"));
  EXPECT_THAT(lines, ElementsAre("a"));
}

TEST_F(ReadLines, ThatACancelledReaderOfAPipeDidNotUseGoToTheNextReader) {
  Pipe pipe = make_pipe();
  put(pipe.write_end, "a\nb\r\nc\nd");
  take_one_line(path_of(pipe.read_end));
  take_one_line(path_of(pipe.read_end));
  put(pipe.write_end, "e");
  pipe.write_end.close();
  loop.add<ReadFileEvent>(path_of(pipe.read_end),
                          [&](Result<std::string> rest) { lines.push_back(rest.value()); });
  loop.run();
  EXPECT_THAT(lines, ElementsAre("a", "b", "c\nde"));
}

TEST_F(ReadLines, ThatACancelledReaderOfAFileDidNotUseGoEvenToTheNextProgram) {
  const Fd file{::open(dir.write("file", "a\nb\n").c_str(), O_RDONLY)};
  take_one_line(path_of(file));
  EXPECT_EQ(::lseek(file.get(), 0, SEEK_CUR), 2);
}

TEST_F(ReadLines, ThatATimeoutCutInHalfReachTheNextReaderWhole) {
  const Pipe pipe = make_pipe();
  const auto first = start(path_of(pipe.read_end));
  put(pipe.write_end, "hal");
  loop.step();
  first->cancel();
  put(pipe.write_end, "f\n");
  take_one_line(path_of(pipe.read_end));
  EXPECT_THAT(lines, ElementsAre("half"));
}

TEST_F(ReadLines, AreNotRepeatedBecauseAForkedChildDestroyedTheLoop) {
  const Fd file{::open(dir.write("file", "a\nunfinished").c_str(), O_RDONLY)};
  auto inherited = std::make_unique<EventLoop>();
  inherited->add<ReadLinesEvent>(path_of(file), [&](auto line) { lines.emplace_back(line); });
  run_until(*inherited, [&] { return !lines.empty(); });
  const pid_t child = ::fork();
  if (child == 0) {
    inherited.reset();
    ::_exit(0);
  }
  ::waitpid(child, nullptr, 0);
  inherited->run();
  EXPECT_THAT(lines, ElementsAre("a", "unfinished"));
}

TEST_F(ReadLines, LeftOverFromOnePipeAreNotGivenToAnotherWithItsNumber) {
  const Pipe first = make_pipe();
  const Pipe second = make_pipe();
  put(first.write_end, "a\nleft over\n");
  put(second.write_end, "b\n");
  take_one_line(path_of(first.read_end));
  ::dup2(second.read_end.get(), first.read_end.get());
  take_one_line(path_of(first.read_end));
  EXPECT_THAT(lines, ElementsAre("a", "b"));
}

TEST_F(ReadLines, FailOnALineOverTheLimit) {  // Rule 15.
  start("/dev/zero");
  loop.run();
  EXPECT_THAT(count.error().what(), HasSubstr("/dev/zero: line 1 is over the limit of 64 MiB"));
}

TEST_F(ReadLines, ReportAnUnreadableFileOrThrowWhenNobodyAsked) {  // Rule 14.
  EXPECT_EQ(start("/")->describe(), "read lines of /");
  loop.run();
  EXPECT_STREQ(count.error().what(), "read /: Is a directory");
  loop.add<ReadLinesEvent>("no-such.txt", [](std::string_view) {});
  EXPECT_THAT(thrown<std::system_error>([&] { loop.run(); }), HasSubstr("open no-such.txt"));
}

TEST_F(ReadLines, DoNotMistakeACallbacksExceptionForAnErrorOfTheFile) {
  loop.add<ReadLinesEvent>(
      dir.write("file", "a\n"),
      [](std::string_view) { throw std::system_error(EIO, std::generic_category()); },
      [](const auto&) { ADD_FAILURE(); });
  EXPECT_THROW(loop.run(), std::system_error);
}

}  // namespace
