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

TEST_F(ReadLines, LeaveOutAByteOrderMarkAtTheBeginningOnly) {
  const std::string mark = "\xEF\xBB\xBF";
  EXPECT_THAT(lines_in(mark + "a\r\n" + mark + "b"), ElementsAre("a", mark + "b"));
  EXPECT_THAT(lines_in(mark + "a"), ElementsAre("a"));
  EXPECT_THAT(lines_in(mark), IsEmpty());
}

TEST_F(ReadLines, MayNestLoopsDeeplyFromTheirCallback) {
  const std::string path = dir.write("file", "line\n");
  int depth = 0;
  ReadLinesEvent::LineCallback nest = [&](std::string_view line) {
    if (++depth < 250) EventLoop{}.run([&] { add<ReadLinesEvent>(path, nest); });
    EXPECT_EQ(line, "line");
  };
  nest("line");
  EXPECT_EQ(depth, 250);
}

TEST_F(ReadLines, AreTheSameWhereverAPieceEnds) {
  for (const std::size_t size : {65534U, 65535U, 65536U, 200'000U}) {
    const std::string line(size, 'x');
    EXPECT_TRUE(lines_in(line + "\r\nnext") == (Log{line, "next"})) << size;
  }
}

TEST_F(ReadLines, ArriveAsSoonAsTheyAreWhole) {
  const Pipe pipe = make_pipe();
  start("/dev/fd/" + std::to_string(pipe.read_end.get()));
  put(pipe.write_end, "one\ntw");
  loop.step();
  EXPECT_THAT(lines, ElementsAre("one"));
  put(pipe.write_end, "o\n");
  loop.step();
  EXPECT_THAT(lines, ElementsAre("one", "two"));
}

TEST_F(ReadLines, StopAtOnceWhenCancelled) {
  std::shared_ptr<ReadLinesEvent> event;
  event = loop.add<ReadLinesEvent>(dir.write("file", "a\nb\n"), [&](std::string_view line) {
    lines.emplace_back(line);
    event->cancel();
  });
  loop.run();
  EXPECT_THAT(lines, ElementsAre("a"));
}

TEST_F(ReadLines, FailOnALineOverTheLimit) {
  start("/dev/zero");
  loop.run();
  EXPECT_THAT(count.error().what(), HasSubstr("/dev/zero: line 1 is over the limit of 64 MiB"));
}

TEST_F(ReadLines, ReportAnUnreadableFileOrThrowWhenNobodyAsked) {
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
