#include "eventloop/system/writer.hpp"

#include <sys/stat.h>
#include <sys/syscall.h>

#include "tests/events/ends.hpp"

namespace {

using detail::Writer;

std::string numbered_lines(int count) {
  std::string text;
  for (int i = 0; i < count; ++i) text += "line " + std::to_string(i) + '\n';
  return text;
}

// Writes far more than fits while nobody reads, and then lets all of it through.
void expect_no_wait_and_no_loss(const Ends& ends) {
  const std::string text = numbered_lines(50'000);
  Writer writer{Fd{::dup(ends.ours.get())}, "it"};
  writer.write(text);
  for (int i = 0; i < 100; ++i) writer.flush().value();
  EXPECT_GT(writer.unsent(), 0U);
  EXPECT_EQ(::fcntl(ends.ours.get(), F_GETFL) & O_NONBLOCK, 0);

  std::string received;
  while (received.size() < text.size()) {
    writer.flush().value();
    if (received.size() == text.size() - writer.unsent()) continue;
    std::string piece = read_some(ends.theirs);
    std::erase(piece, '\r');  // A terminal adds one to each line.
    received += piece;
  }
  EXPECT_TRUE(received == text);
}

TEST(Writer, NeverWaitsForAPipe) { expect_no_wait_and_no_loss(pipe_ends()); }
TEST(Writer, NeverWaitsForASocket) { expect_no_wait_and_no_loss(socket_ends()); }
TEST(Writer, NeverWaitsForATerminal) { expect_no_wait_and_no_loss(terminal_ends()); }

TEST(Writer, NeverWaitsForWhatItMayNotOpenAgain) {
  isolated([] {
    const Ends pipe = pipe_ends();
    const Ends terminal = terminal_ends();
    break_system_call(SYS_openat, EACCES);
    expect_no_wait_and_no_loss(pipe);
    expect_no_wait_and_no_loss(terminal);
  });
}

TEST(Writer, TypesIntoTheTerminalWhoseMasterItWasGiven) {
  Ends terminal = terminal_ends();
  Writer keyboard{std::move(terminal.theirs), "the keyboard"};
  keyboard.write("hello\n");
  keyboard.flush().value();
  EXPECT_EQ(read_some(terminal.ours), "hello\n");
}

TEST(Writer, KeepsItsPlaceInAFileThatItShares) {
  const TempDir dir;
  const Fd file{::open(dir.path("log").c_str(), O_WRONLY | O_CREAT, 0600)};
  put(file, "one ");
  Writer writer{Fd{::dup(file.get())}, "the log"};
  writer.write("two ");
  writer.flush().value();
  put(file, "three");
  EXPECT_EQ(content_of(dir.path("log")), "one two three");
}

TEST(Writer, LeavesOnlyWholeLinesInAFullPipe) {
  Ends pipe = pipe_ends();
  Writer writer{std::move(pipe.ours), "it"};
  writer.write(numbered_lines(50'000));
  writer.flush().value();
  EXPECT_EQ(read_some(pipe.theirs).back(), '\n');
}

TEST(Writer, AReaderThatHasGoneIsAnErrorAndNotASignal) {
  for (const auto make_ends : {pipe_ends, socket_ends}) {
    Ends ends = make_ends();
    ends.theirs.close();
    Writer writer{std::move(ends.ours), "stdout"};
    writer.write("hello");
    EXPECT_STREQ(writer.flush().error().what(), "write stdout: Broken pipe");
    EXPECT_EQ(writer.discard(), 5U);
    EXPECT_EQ(writer.unsent(), 0U);
  }
}

TEST(Writer, AFifoWhoseReaderHasGoneIsAnErrorToo) {
  const TempDir dir;
  ::mkfifo(dir.path("fifo").c_str(), 0600);
  Fd reader{::open(dir.path("fifo").c_str(), O_RDONLY | O_NONBLOCK)};
  Fd fifo{::open(dir.path("fifo").c_str(), O_WRONLY)};
  reader.close();
  Writer writer{std::move(fifo), "it"};
  writer.write("hello");
  EXPECT_EQ(writer.flush().error().code(), std::errc::broken_pipe);
}

TEST(Writer, WhatAFullDiskRefusesStaysQueued) {
  Writer writer{Fd{::open("/dev/full", O_WRONLY)}, "stdout"};
  writer.write("hello");
  EXPECT_STREQ(writer.flush().error().what(), "write stdout: No space left on device");
  EXPECT_EQ(writer.unsent(), 5U);
}

TEST(Writer, OneFlushDoesABoundedAmountOfWork) {
  Writer writer{Fd{::open("/dev/null", O_WRONLY)}, "it"};
  writer.adopt(std::string(8 << 20, 'x'));
  writer.flush().value();
  EXPECT_EQ(writer.unsent(), 7U << 20U);
}

TEST(Writer, TheBacklogCountsTowardsItsLimit) {
  Writer writer;
  EXPECT_TRUE(writer.has_room_for(1 << 30));
  writer.write("x");
  EXPECT_THAT(writer.has_room_for(1 << 30).error().what(), HasSubstr("1 GiB"));
}

}  // namespace
