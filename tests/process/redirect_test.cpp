// Where a Command's output goes.

#include <sys/stat.h>
#include <sys/syscall.h>

#include <iostream>

#include "tests/support/test.hpp"

namespace {

Command redirected(const std::string& script, const Redirect& out, const Redirect& err) {
  return {.argv = {"sh", "-c", script}, .out = out, .err = err};
}

TEST(Redirect, ToOutKeepsTheOrderOfTheTwo) {
  const ProcessOutput child = run_program(
      redirected("echo 1; echo 2 >&2; echo 3", Redirect::collect(), Redirect::to_out()));
  EXPECT_EQ(child.out, "1\n2\n3\n");
  EXPECT_EQ(child.err, "");
}

TEST(Redirect, AFileIsMadeAndThenAppendedTo) {
  const TempDir dir;
  const Redirect log = Redirect::file(dir.path("journal é"));
  run_program(redirected("echo 1; echo 2 >&2", log, Redirect::to_out()));
  EXPECT_EQ(run_program(redirected("echo 3; echo 4 >&2; echo 5", log, log)).out, "");
  EXPECT_EQ(content_of(log.path), "1\n2\n3\n4\n5\n");
}

TEST(Redirect, AFileThatCannotBeOpenedAtOnceIsAnErrorThatNamesIt) {
  const TempDir dir;
  ASSERT_EQ(::mkfifo(dir.path("unread").c_str(), 0600), 0);
  for (const std::string& path : {dir.path("no/log"), dir.path("unread")}) {
    const Command command = redirected("true", Redirect::file(path), Redirect::collect());
    EXPECT_THAT(thrown<std::system_error>([&] { run_program(command); }),
                StartsWith("open " + path));
  }
}

TEST(Redirect, InheritComesAfterWhatWeHavePrinted) {
  const ProcessOutput output = isolated([] {
    std::cout << "first ";
    run_program(redirected("echo out; echo err >&2", Redirect::inherit(), Redirect::inherit()));
  });
  EXPECT_EQ(output.out, "first out\n");
  EXPECT_EQ(output.err, "err\n");
}

TEST(Redirect, AHelperThatWritesToTheFileMayFinishAndOneThatStaysIsStopped) {
  const TempDir dir;
  const Redirect log = Redirect::file(dir.path("log"));
  Command command = redirected("(sleep 0.1; echo late) &", log, Redirect::to_out());
  run_program(command);
  EXPECT_EQ(content_of(log.path), "late\n");

  command.argv.back() = "sleep 1000 &";
  command.linger = 10ms;
  EXPECT_TRUE(run_program(command).cut_short);
}

TEST(Redirect, ATerminalPassesForOneAndChangesNoBytes) {
  const Redirect terminal = Redirect::terminal();
  const ProcessOutput child =
      run_program(redirected("[ -t 1 ] && echo out; [ -t 2 ] && echo err >&2", terminal, terminal));
  EXPECT_EQ(child.out + child.err, "out\nerr\n");
  const std::string bytes = random_bytes(300'000);
  EXPECT_TRUE(run_program(Command{.argv = {"cat"}, .input = bytes, .out = terminal}).out == bytes);
}

TEST(Redirect, ATerminalStartsNoPagerUnlessTheCommandAsksForOne) {
  isolated([] {
    ::setenv("MANPAGER", "less", 1);
    Command command =
        redirected("echo $PAGER $GIT_PAGER $MANPAGER", Redirect::terminal(), Redirect::to_out());
    command.unset_env = {"GIT_PAGER"};
    EXPECT_EQ(run_program(command).out, "cat cat cat\n");
    command.env = {{"PAGER", "more"}};
    EXPECT_EQ(run_program(command).out, "more less\n");
  });
}

// The kernel refuses to open a log that is marked append-only (chattr +a) without O_APPEND.
TEST(Redirect, AFileIsOpenedForAppendingFromTheFirst) {
  const TempDir dir;
  isolated([&] {
    break_system_call(SYS_openat, EPERM,
                      {.index = 2, .mask = O_ACCMODE | O_APPEND, .value = O_WRONLY});
    run_program(redirected("echo entry", Redirect::file(dir.path("log")), Redirect::to_out()));
  });
  EXPECT_EQ(content_of(dir.path("log")), "entry\n");
}

TEST(Redirect, ThroughATerminalALineComesAtOnce) {
  EventLoop loop;
  const auto child = loop.add<ProcessEvent>(Command{
      .argv = {"grep", "a"}, .input = "a\n", .keep_input_open = true, .out = Redirect::terminal()});
  bool heard = false;
  child->on_line([&](Stream, std::string_view line) { heard = line == "a"; });
  run_until(loop, [&] { return heard; });
}

}  // namespace
