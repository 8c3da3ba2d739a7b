// Starting a Command: what the child gets, and what we are told when it cannot start.

#include <pty.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "eventloop/system/signal_mask.hpp"
#include "tests/support/test.hpp"

namespace {

std::string launch_error(const Command& command) {
  return thrown<std::system_error>([&] { run_program(command); });
}

std::string script(const TempDir& dir, const std::string& content) {
  std::filesystem::permissions(dir.write("tool", content), std::filesystem::perms::owner_all);
  return dir.path("tool");
}

TEST(Command, GivesBothStreamsAndTheStatus) {
  const ProcessOutput child = run_program(shell("echo out; echo err >&2; exit 3"));
  EXPECT_EQ(child.out, "out\n");
  EXPECT_EQ(child.err, "err\n");
  EXPECT_EQ(testing::PrintToString(child.status), "exit 3");
  EXPECT_EQ(to_string(run_program(shell("kill $$")).status), "killed by SIGTERM");
}

TEST(Command, ArgumentsAreOnlyText) {
  EXPECT_EQ(run_program(Command{{"printf", "%s|", "a b", "$HOME; *", ""}}).out, "a b|$HOME; *||");
}

TEST(Command, HasItsOwnDirectoryAndAddsToOurEnvironment) {
  const TempDir dir;
  script(dir, "#!/bin/sh\npwd -P; echo $EXTRA $HOME; env | grep -c ^HOME=");
  const Command command{{"./tool"}, dir.path(), {{"EXTRA", "yes"}, {"HOME", "/other"}}};
  EXPECT_THAT(lines_of(run_program(command).out),
              ElementsAre(std::filesystem::canonical(dir.path()), "yes /other", "1"));
}

TEST(Command, CanDoWithoutSomeOfOurEnvironment) {
  isolated([] {
    ::setenv("SECRET", "x", 1);
    ::setenv("BOTH", "ours", 1);
    ::setenv("PATH", "/no-such", 1);
    const Command env{
        .argv = {"env"}, .env = {{"BOTH", "its"}}, .unset_env = {"SECRET", "BOTH", "PATH"}};
    EXPECT_THAT(lines_of(run_program(env).out),
                AllOf(Contains("BOTH=its"), Each(Not(MatchesRegex("(SECRET|PATH)=.*|BOTH=ours")))));
  });
}

TEST(Command, IsLookedUpInTheChildsPath) {
  const TempDir dir;
  script(dir, "#!/bin/sh\necho found");
  EXPECT_EQ(run_program(Command{.argv = {"tool"}, .env = {{"PATH", "/no:" + dir.path()}}}).out,
            "found\n");
}

TEST(Command, ALaunchFailureNamesItsRealCause) {
  const TempDir dir;
  EXPECT_EQ(launch_error({{"no-such-tool"}}), "run no-such-tool: No such file or directory");
  EXPECT_EQ(launch_error({{"ls"}, "/no-such"}),
            "enter directory /no-such: No such file or directory");
  EXPECT_THAT(launch_error({{"ls -l"}}), HasSubstr("each word by itself"));
  EXPECT_THAT(launch_error({{dir.write("plain", "")}}), HasSubstr("plain: Permission denied"));
  EXPECT_THAT(launch_error({{script(dir, "#!/bin/sh\r\n")}}), HasSubstr("CRLF"));
  EXPECT_THAT(launch_error({{script(dir, "echo\n")}}), HasSubstr("needs a #! line"));
}

TEST(Command, AFileThatIsThereButDoesNotRunIsBlamedForTheRightThing) {
  const TempDir dir;
  EXPECT_THAT(launch_error({{script(dir, "#!/no/python\n")}}),
              AllOf(HasSubstr("/no/python"), Not(HasSubstr("CRLF"))));
  EXPECT_THAT(launch_error({{script(dir, "\xEF\xBB\xBF#!/bin/sh\n")}}), HasSubstr("byte order"));

  std::string program = content_of("/bin/sh");
  EXPECT_THAT(launch_error({{script(dir, program.substr(0, 20))}}), HasSubstr("damaged"));
  program.replace(program.find("/ld-"), 4, "/no-");
  EXPECT_THAT(launch_error({{script(dir, program)}}),
              AllOf(HasSubstr("loader"), Not(HasSubstr("#!"))));
}

TEST(Command, ThatMakesNoSenseThrowsAtOnce) {
  EventLoop loop;
  for (const Command& command : {Command{}, Command{{""}}, Command{{"ls", std::string(1, '\0')}},
                                 Command{.argv = {"ls"}, .env = {{"A=B", "c"}}},
                                 Command{.argv = {"ls"}, .unset_env = {"A=B"}},
                                 Command{.argv = {"ls"}, .out = Redirect::to_out()},
                                 Command{.argv = {"ls"}, .linger = -1s}}) {
    EXPECT_THROW(loop.add<ProcessEvent>(command), std::invalid_argument);
  }
}

TEST(Command, LeavesNoZombieAndNoDescriptorHoweverItEnds) {
  EventLoop loop;
  const std::size_t descriptors = open_descriptors();
  int failures = 0;
  for (int i = 0; i < 20; ++i) {
    loop.add<ProcessEvent>(Command{{"no-such-tool"}},
                           [&](const auto& child) { failures += !child; });
  }
  const auto kept = loop.add<ProcessEvent>(Command{{"true"}});
  loop.add<ProcessEvent>(Command{{"sleep", "1000"}})->cancel();
  loop.run();
  EXPECT_EQ(failures, 20);
  EXPECT_FALSE(has_children());
  EXPECT_EQ(open_descriptors(), descriptors);
}

TEST(Command, GetsOnlyTheThreeStandardDescriptors) {
  const Fd careless{::open("/dev/null", O_RDONLY)};
  EXPECT_EQ(run_program(shell("ls /proc/$$/fd; true")).out, "0\n1\n2\n");
}

TEST(Command, AScriptOnThePathThatCannotRunIsNotPassedOverForALaterProgram) {
  const TempDir dir;
  std::filesystem::permissions(dir.write("true", "echo mine"), std::filesystem::perms::owner_all);
  const Command command{.argv = {"true"}, .env = {{"PATH", dir.path() + ":/bin:/usr/bin"}}};
  EXPECT_THAT(thrown<std::system_error>([&] { run_program(command); }),
              HasSubstr("needs a #! line"));
}

TEST(Command, CannotFreezeOnOurTerminal) {
  isolated([] {
    int keyboard = -1;
    int terminal = -1;
    ASSERT_EQ(::openpty(&keyboard, &terminal, nullptr, nullptr, nullptr), 0);
    ASSERT_EQ(::ioctl(terminal, TIOCSCTTY, 0), 0);
    EXPECT_THAT(run_program(Command{{"cat", "/dev/tty"}}).err, HasSubstr("/dev/tty"));
  });
}

TEST(HostState, BlockedAndIgnoredSignalsAreNotPassedOn) {
  isolated([] {
    std::signal(SIGPIPE, SIG_IGN);
    const detail::SignalsBlocked blocked;
    EXPECT_THAT(lines_of(run_program(Command{{"grep", "^Sig[BI]", "/proc/self/status"}}).out),
                AllOf(SizeIs(2), Each(MatchesRegex(".*0{7}"))));  // Signals 1 to 28.
  });
}

TEST(HostState, AnIgnoredSigchldDoesNotLoseTheStatus) {
  isolated([] {
    std::signal(SIGCHLD, SIG_IGN);
    EXPECT_EQ(run_program(shell("exit 3")).status.code, 3);
  });
}

TEST(HostState, ClosedStandardStreamsDoNoHarm) {
  isolated([] {
    for (const int stream : {0, 1, 2}) ::close(stream);
    const ProcessOutput child = run_program(Command{.argv = {"cat"}, .input = "text"});
    EXPECT_EQ(child.out, "text");
  });
}

TEST(HostState, WhenOtherCodeReapsTheChildNoStatusIsInvented) {
  EventLoop loop;
  ExitStatus status{.code = 0};
  const auto ends = loop.add<ProcessEvent>(
      Command{{"true"}}, [&](const auto& child) { status = child.value().status; });
  const auto cancelled = loop.add<ProcessEvent>(Command{{"true"}});
  for (const auto& child : {ends, cancelled}) ASSERT_GT(::waitpid(child->pid(), nullptr, 0), 0);
  cancelled->cancel();
  loop.run();
  EXPECT_FALSE(status.ok());
  EXPECT_THAT(to_string(status), HasSubstr("unknown"));
}

TEST(HostState, OtherChildrenAreLeftForTheirOwnerToReap) {
  const pid_t theirs = ::fork();
  if (theirs == 0) ::_exit(5);
  run_program(Command{{"true"}});
  int status = 0;
  EXPECT_EQ(::waitpid(theirs, &status, 0), theirs);
  EXPECT_EQ(WEXITSTATUS(status), 5);
}

TEST(HostState, WhereOrphansComeToUsAChildsGroupLeavesNoZombie) {
  isolated([] {
    ASSERT_EQ(::prctl(PR_SET_CHILD_SUBREAPER, 1), 0);  // As if we were process 1.
    Command command = shell("(sleep 1000 & sleep 1000) >/dev/null 2>&1 & true & exit");
    command.linger = 0s;
    for (int i = 0; i < 10; ++i) run_program(command);
    EXPECT_FALSE(has_children());

    command = shell("sleep 0.01 & exit");
    command.out = command.err = Redirect::file("/dev/null");
    command.linger = 1h;
    EXPECT_FALSE(run_program(command).cut_short);
    EXPECT_FALSE(has_children());
  });
}

TEST(HostState, WithoutPidfdsItAsksOnATimer) {
  isolated([] {
    break_system_call(SYS_pidfd_open, ENOSYS);
    EXPECT_EQ(run_program(shell("exec >&- 2>&-; sleep 0.02; exit 3")).status.code, 3);
  });
}

TEST(HostState, OnAKernelWithoutCloseRangeACommandStillGetsOnlyItsOwnDescriptors) {
  isolated([] {
    const Fd careless{::open("/dev/null", O_RDONLY)};
    break_system_call(SYS_close_range, ENOSYS);
    EXPECT_EQ(run_program(shell("ls /proc/$$/fd; true")).out, "0\n1\n2\n");
  });
}

TEST(HostState, AtTheDescriptorLimitTheErrorSaysWhatAChildCosts) {
  isolated([] {
    EventLoop loop;
    const std::size_t before = open_descriptors();
    const auto sleeper = loop.add<ProcessEvent>(Command{{"sleep", "1000"}});
    EXPECT_EQ(open_descriptors() - before, 5U);
    const rlimit few{before + 10, before + 10};
    ::setrlimit(RLIMIT_NOFILE, &few);
    loop.add<ProcessEvent>(Command{{"true"}});
    EXPECT_THAT(thrown<std::system_error>([&] { loop.run(); }),
                AllOf(HasSubstr("5 descriptors"), HasSubstr("ulimit -n")));
  });
}

}  // namespace
