#include "1_file_reader.hpp"

#include <sys/ioctl.h>

#include "check.hpp"

namespace checks {
namespace {

struct Reading {
  explicit Reading(const std::string& path) {
    reader = loop.add<FileReader>(path,
                                  [this, copy = captured](int given_error, std::string given_text) {
                                    ++calls;
                                    error = given_error;
                                    text = std::move(given_text);
                                  });
    expect(calls == 0, "The callback ran inside add().");
  }

  void finish() {
    run_to_end(loop, "The reader never came to an end.");
    expect(calls == 1, calls == 0 ? "The callback never ran." : "The callback ran more than once.");
  }

  int calls = 0;
  int error = 0;
  std::string text;
  Captured captured;
  EventLoop loop;
  Descriptors descriptors;
  std::shared_ptr<FileReader> reader;
};

void expect_to_read(const std::string& content) {
  write_file("notes", content);
  Reading reading{"notes"};
  reading.finish();
  expect_error(reading.error, 0);
  expect_text("The text", reading.text, content);
}

void expect_to_fail(const std::string& path, int error) {
  Reading reading{path};
  reading.finish();
  expect_error(reading.error, error);
}

// Writes to the pipe, and runs the loop until the reader has taken it all.
void feed(Reading& reading, const Fd& pipe, std::string_view bytes) {
  const auto is_taken = [&] {
    const ssize_t count = ::write(pipe.get(), bytes.data(), bytes.size());
    if (count > 0) bytes.remove_prefix(static_cast<std::size_t>(count));
    expect(reading.calls == 0, "The callback ran while the pipe's writer still had it open.");
    int unread = 0;
    return bytes.empty() && ::ioctl(pipe.get(), FIONREAD, &unread) == 0 && unread == 0;
  };
  run_until(reading.loop, is_taken, "The reader did not take what was in the pipe.");
}

Fd open_pipe() { return Fd{::open("pipe", O_RDWR | O_NONBLOCK | O_CLOEXEC)}; }

void reads_a_slow_pipe() {
  make_fifo("pipe");
  Fd pipe = open_pipe();
  Reading reading{"pipe"};
  feed(reading, pipe, "first");
  expect_sleep(reading.loop, "while the pipe was empty");
  reading.reader->wake();
  expect_sleep(reading.loop, "after an early tick");
  feed(reading, pipe, noise(200'000));
  pipe.close();
  reading.finish();
  expect_error(reading.error, 0);
  expect_text("The text", reading.text, "first" + noise(200'000));
}

void waits_for_a_writer() {
  make_fifo("pipe");
  Reading reading{"pipe"};
  expect_sleep(reading.loop, "before the pipe had a writer");
  expect(reading.calls == 0, "The callback ran before the pipe had had a writer.");
  reading.reader->wake();
  reading.loop.step(0s);
  expect(reading.calls == 0,
         "A tick came early, before the pipe had had a writer, and that was taken for its end.");
  feed(reading, open_pipe(), "late");
  reading.finish();
  expect_text("The text", reading.text, "late");
}

void takes_turns() {
  write_file("large", noise(4 << 20));
  Reading reading{"large"};
  for (int pass = 0; pass < 3; ++pass) reading.loop.step(0s);
  expect(reading.calls == 0, "A file of 4 MiB was read in three passes or fewer.");
}

void looks_after_its_descriptor() {
  make_fifo("pipe");
  const Fd pipe = open_pipe();
  Reading cancelled{"pipe"};
  feed(cancelled, pipe, "some");
  cancelled.descriptors.expect_close_on_exec();
  cancelled.reader->cancel();
  run_to_end(cancelled.loop, "The loop did not end after cancel().");
  expect(cancelled.calls == 0, "The callback ran after cancel().");
  cancelled.descriptors.expect_all_closed();
  cancelled.captured.expect_let_go();
}

void can_be_cancelled_at_any_pass() {
  write_file("notes", noise(300));
  cancel_at_every_pass([](Trial& trial) {
    trial.add<FileReader>("notes", trial.once([&trial](int error, const std::string& text) {
      trial.expect(error != 0 || text == noise(300), "part of a file was a success");
    }));
  });
}

}  // namespace

std::vector<Check> of_this_stage() {
  return {
      {"The callback gets the file's text, once.", [] { expect_to_read("one\ntwo"); }},
      {"An empty file is no error.", [] { expect_to_read(""); }},
      {"A file may be long, and hold any bytes.", [] { expect_to_read(noise(300'000)); }},
      {"If open() fails, the callback gets its errno.", [] { expect_to_fail("missing", ENOENT); }},
      {"So it does if read() fails, as on a folder.", [] { expect_to_fail(".", EISDIR); }},
      {"A tick reads 1 MiB at most, so that other events get their turns.", takes_turns},
      {"A pipe is read until its writer closes it, and the loop sleeps meanwhile.",
       reads_a_slow_pipe},
      {"A named pipe's writer may come later than its reader.", waits_for_a_writer},
      {"Its descriptor goes to no child, and it lets go of everything however it ends.",
       looks_after_its_descriptor},
      {"It can be cancelled at any moment.", can_be_cancelled_at_any_pass}};
}

}  // namespace checks
