#include <pty.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include <array>

#include "tests/support/test.hpp"

namespace {

Result<std::string> read_file(const std::string& path) {
  Result<std::string> text = std::string{"(no callback)"};
  EventLoop loop;
  loop.add<ReadFileEvent>(path, [&](Result<std::string> result) { text = std::move(result); });
  loop.run();
  return text;
}

void evict_from_cache(const std::string& path, off_t from) {
  const Fd file{::open(path.c_str(), O_RDONLY)};
  ::fdatasync(file.get());
  ::posix_fadvise(file.get(), from, 0, POSIX_FADV_DONTNEED);
}

TEST(ReadFile, GivesEveryByteWhateverTheSize) {
  const TempDir dir;
  for (const std::size_t size : {0U, 1U, 65535U, 65536U, 65537U, 1'000'000U}) {
    const std::string bytes = random_bytes(size);
    EXPECT_TRUE(read_file(dir.write("café notes.txt", bytes)).value() == bytes) << size;
  }
}

TEST(ReadFile, GivesEveryByteOfAColdOrHalfCachedFile) {
  const TempDir dir;
  const std::string bytes = random_bytes(4'000'000);
  const std::string path = dir.write("cold", bytes);
  for (const off_t cached : {0, 4096, 2'097'152}) {
    evict_from_cache(path, cached);
    EXPECT_TRUE(read_file(path).value() == bytes) << cached;
  }
}

TEST(ReadFile, DoesNotTrustAZeroFromANonBlockingRead) {
  const TempDir dir;
  const std::string path = dir.write("file", "content");
  isolated([&] {
    break_system_call(SYS_preadv2, 0);
    EXPECT_EQ(read_file(path).value(), "content");
  });
}

TEST(ReadFile, AsksAgainOnATimerForADiskAndInTheEndWaitsForIt) {
  const TempDir dir;
  const std::string path = dir.write("file", "content");
  isolated([&] {
    break_system_call(SYS_preadv2, EAGAIN);
    EventLoop loop{Time::Virtual};
    loop.add<ReadFileEvent>(path,
                            [](Result<std::string> text) { EXPECT_EQ(text.value(), "content"); });
    loop.run();
    EXPECT_GE(elapsed(loop), 1s);
  });
}

TEST(ReadFile, KeepsAByteOrderMark) {
  const TempDir dir;
  EXPECT_EQ(read_file(dir.write("file", "\xEF\xBB\xBFtext")).value(), "\xEF\xBB\xBFtext");
}

TEST(ReadFile, ReadsALongStreamWhole) {
  const std::string bytes = random_bytes(20'000'000);
  Pipe pipe = make_pipe();
  EventLoop loop;
  std::string text;
  const auto reader = loop.add<ReadFileEvent>("/dev/fd/" + std::to_string(pipe.read_end.get()),
                                              [&](auto got) { text = std::move(got.value()); });
  for (std::size_t sent = 0; sent < bytes.size(); sent += 4000) {
    put(pipe.write_end, bytes.substr(sent, 4000));
    loop.step();
  }
  pipe.write_end.close();
  loop.run();
  EXPECT_TRUE(text == bytes);
}

TEST(ReadFile, DoesNotTrustTheReportedSize) {
  EXPECT_THAT(read_file("/proc/self/smaps").value(), HasSubstr("[stack]"));  // Near its end.
  for (const char* path : {"/proc/version", "/sys/devices/system/cpu/online"}) {
    EXPECT_EQ(read_file(path).value(), content_of(path));
  }
}

TEST(ReadFile, NamesThePathAndTheCause) {
  EXPECT_STREQ(read_file("no-such.txt").error().what(),
               "open no-such.txt: No such file or directory");
  EXPECT_STREQ(read_file("/").error().what(), "read /: Is a directory");
  EXPECT_THAT(read_file(std::string{"/dev/null\0x", 11}).error().what(), HasSubstr("NUL"));
}

TEST(ReadFile, RefusesAFileOverTheLimitWithoutReadingIt) {
  const TempDir dir;
  const std::string path = dir.write("sparse", "");
  std::filesystem::resize_file(path, (std::size_t{1} << 30U) + 1);
  EventLoop loop;
  std::string error;
  loop.add<ReadFileEvent>(path,
                          [&](const Result<std::string>& text) { error = text.error().what(); });
  EXPECT_FALSE(loop.step());
  EXPECT_THAT(error, AllOf(HasSubstr("1 GiB"), HasSubstr("ReadLinesEvent")));
}

TEST(ReadFile, AnEndlessOneTakesTurnsAndCanBeCancelled) {
  const std::size_t descriptors = open_descriptors();
  {
    EventLoop loop;
    const auto endless = loop.add<ReadFileEvent>("/dev/zero", [](const auto&) { ADD_FAILURE(); });
    const auto other = loop.add<Probe>(always(Next::again));
    for (int pass = 0; pass < 10; ++pass) loop.step();
    EXPECT_EQ(other->ticks, 10);
    EXPECT_TRUE(endless->active());
  }
  EXPECT_EQ(open_descriptors(), descriptors);
}

TEST(ReadFile, WaitsForTheWriterOfAFifo) {
  const TempDir dir;
  ASSERT_EQ(::mkfifo(dir.path("fifo").c_str(), 0600), 0);
  EventLoop loop{Time::Virtual};
  std::string text;
  loop.add<ReadFileEvent>(dir.path("fifo"), [&](Result<std::string> got) { text = got.value(); });
  loop.add<TimerEvent>(
      100ms, [&] { put(Fd{::open(dir.path("fifo").c_str(), O_WRONLY | O_NONBLOCK)}, "late"); });
  loop.run();
  EXPECT_EQ(text, "late");
}

void expect_stdin_gives(const Fd& input, const std::string& expected) {
  ::dup2(input.get(), STDIN_FILENO);
  const int flags = ::fcntl(STDIN_FILENO, F_GETFL);
  EventLoop loop;
  std::string text = "(no callback)";
  loop.add<ReadFileEvent>("/dev/stdin", [&](Result<std::string> got) { text = got.value(); });
  while (loop.step()) EXPECT_EQ(::fcntl(STDIN_FILENO, F_GETFL), flags);
  EXPECT_EQ(text, expected);
}

TEST(ReadStdin, WorksOnAPipeASocketAFileAndDevNull) {
  const TempDir dir;
  isolated([&] {
    Pipe pipe = make_pipe();
    put(pipe.write_end, "pipe");
    pipe.write_end.close();
    expect_stdin_gives(pipe.read_end, "pipe");

    std::array<int, 2> ends{};
    ::socketpair(AF_UNIX, SOCK_STREAM, 0, ends.data());
    put(Fd{ends[0]}, "socket");
    expect_stdin_gives(Fd{ends[1]}, "socket");

    const Fd file{::open(dir.write("file", "header, the rest").c_str(), O_RDONLY)};
    ::lseek(file.get(), 8, SEEK_SET);
    expect_stdin_gives(file, "the rest");

    expect_stdin_gives(Fd{::open("/dev/null", O_RDONLY)}, "");
  });
}

TEST(ReadStdin, OnATerminalCanBeCancelledAndLeavesLaterInputToTheNextReader) {
  isolated([] {
    int keyboard = -1;
    int terminal = -1;
    ASSERT_EQ(::openpty(&keyboard, &terminal, nullptr, nullptr, nullptr), 0);
    ::dup2(terminal, STDIN_FILENO);
    EventLoop loop{Time::Virtual};
    const auto read = loop.add<ReadFileEvent>("/dev/stdin", [](const auto&) { ADD_FAILURE(); });
    loop.add<TimerEvent>(1s, [&] { read->cancel(); });
    loop.run();

    const Fd keys{keyboard};
    put(keys, "typed\n\x04");  // Ctrl-D.
    expect_stdin_gives(Fd{terminal}, "typed\n");
  });
}

TEST(ReadFile, TakesADescriptorByItsName) {  // As in: program <(command)
  Pipe pipe = make_pipe();
  put(pipe.write_end, "text");
  pipe.write_end.close();
  EXPECT_EQ(read_file("/dev/fd/" + std::to_string(pipe.read_end.get())).value(), "text");
}

}  // namespace
