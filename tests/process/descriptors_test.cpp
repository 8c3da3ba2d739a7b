// Giving a child a descriptor of our own: pipelines, sockets and our stdin.

#include "tests/support/test.hpp"

namespace {

TEST(Descriptors, APipelineEndsWhenItsLastReaderDoes) {
  auto [from_yes, to_cat] = make_pipe();
  auto [from_cat, to_head] = make_pipe();
  Log log;
  const auto note = [&](Result<ProcessOutput> child) {
    log.push_back(child.value().out + to_string(child.value().status));
  };
  EventLoop loop;
  loop.add<ProcessEvent>(Command{.argv = {"yes"}, .out = Redirect::to(to_cat)}, note);
  loop.add<ProcessEvent>(
      Command{.argv = {"cat"}, .out = Redirect::to(to_head), .in = Redirect::from(from_yes)}, note);
  loop.add<ProcessEvent>(Command{.argv = {"head", "-1"}, .in = Redirect::from(from_cat)}, note);
  for (Fd* end : {&from_yes, &to_cat, &from_cat, &to_head}) end->close();
  loop.run();
  EXPECT_THAT(log, UnorderedElementsAre("y\nexit 0", "killed by SIGPIPE", "killed by SIGPIPE"));
}

TEST(Descriptors, AChildGetsASocketBlockingEvenIfOursWasNot) {
  auto [ours, theirs] = make_socket_pair();
  ::fcntl(theirs.get(), F_SETFL, O_NONBLOCK);
  EventLoop loop;
  loop.add<ProcessEvent>(
      Command{.argv = {"cat"}, .out = Redirect::to(theirs), .in = Redirect::from(theirs)});
  EXPECT_EQ(::fcntl(theirs.get(), F_GETFL) & O_NONBLOCK, 0);
  theirs.close();
  std::string answer;
  const auto stream = loop.add<StreamEvent>(std::move(ours));
  stream->on_bytes([&](std::string_view bytes) { answer += bytes; });
  stream->write("hello");
  stream->close_output();
  loop.run();
  EXPECT_EQ(answer, "hello");
}

TEST(Descriptors, InputMayBeOurOwnStdinOrAFile) {
  const TempDir dir;
  const std::string path = dir.write("notes é", "text");
  EXPECT_EQ(run_program(Command{.argv = {"cat"}, .in = Redirect::file(path)}).out, "text");
  isolated([&] {
    ::dup2(Fd{::open(path.c_str(), O_RDONLY)}.get(), STDIN_FILENO);
    EXPECT_EQ(run_program(Command{.argv = {"cat"}, .in = Redirect::inherit()}).out, "text");
  });
}

TEST(Descriptors, OneThatWasClosedTooSoonIsAnErrorEvenIfItsNumberIsInUse) {
  Pipe pipe = make_pipe();
  const Command command{.argv = {"echo"}, .out = Redirect::to(pipe.write_end)};
  pipe = {};
  const Pipe stranger = make_pipe();
  EXPECT_THAT(thrown<std::system_error>([&] { run_program(command); }),
              HasSubstr("must stay open"));
  EXPECT_THROW(Redirect::to(Fd{}), std::invalid_argument);
}

TEST(Descriptors, AFifoWithNoWriterDoesNotPassForEmptyInput) {
  const TempDir dir;
  ASSERT_EQ(::mkfifo(dir.path("fifo").c_str(), 0600), 0);
  const Command command{.argv = {"cat"}, .in = Redirect::file(dir.path("fifo"))};
  EXPECT_THAT(thrown<std::system_error>([&] { run_program(command); }), HasSubstr("from()"));
}

TEST(Descriptors, AChildHasOnlyOneStdin) {
  EXPECT_THROW(run_program(Command{.argv = {"cat"}, .input = "x", .in = Redirect::inherit()}),
               std::invalid_argument);
  EXPECT_THROW(run_program(Command{.argv = {"cat"}, .in = Redirect::terminal()}),
               std::invalid_argument);
}

}  // namespace
