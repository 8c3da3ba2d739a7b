#include "tests/examples/example.hpp"

namespace {

class Procfile : public testing::Test {
 protected:
  Command foreman(const std::string& procfile, const std::string& env = "") const {
    dir.write(".env", env);
    Command command = example("procfile", {dir.write("Procfilé", procfile)});
    command.unset_env = {"PORT"};
    return command;
  }

  std::string complaint(const std::string& procfile, const std::string& env = "") const {
    const ProcessOutput run = run_program(foreman(procfile, env));
    EXPECT_EQ(run.status.code, 1);
    EXPECT_EQ(run.out, "");
    return run.err;
  }

  TempDir dir;
};

TEST_F(Procfile, RunsAFileAsPeopleSaveItAndStopsOnCtrlC) {
  dir.write("data", "here\n");
  Running all{
      foreman("\xEF\xBB\xBF# comment\r\n\r\n  \r\nweb: echo a:b; sleep 1000\r\n\tlog-2 :cat data")};
  all.await("[web] a:b\n");
  all.await("[log-2] here\n");
  all.end_with();
}

TEST_F(Procfile, GivesEachItsNameAndAPortOfItsOwn) {
  const std::string two = "a: echo $PS $PORT\nb: echo $PS $PORT\n";
  EXPECT_THAT(lines_of(run_program(foreman(two)).out),
              UnorderedElementsAre("[a] a.1 5000", "[b] b.1 5100"));
  Command command = foreman(two);
  command.env = {{"PORT", "3000"}};
  EXPECT_THAT(run_program(command).out, HasSubstr("b.1 3100"));
  dir.write(".env", "PORT=8000");
  EXPECT_THAT(run_program(command).out, HasSubstr("b.1 8100"));
}

TEST_F(Procfile, TakesValuesFromDotEnvAsText) {
  const std::string env = R"(# comment
A=x=$HOME;#1
export B = 'a \n "b"'  # comment
C="one\ntwo \"#\" \\n"
D=
)";
  EXPECT_EQ(run_program(foreman(R"(a: printf '%s|' "$A" "$B" "$C" "$D")", env)).out,
            "[a] x=$HOME;#1|a \\n \"b\"|one\n[a] two \"#\" \\n||\n");
}

TEST_F(Procfile, AHashAfterASpaceBeginsAComment) {
  const std::string env =
      "A=7d # note\nB= # none\nC=#fff\t#grey\nD=a b#c \nexport\tPORT=80 # web\n";
  EXPECT_EQ(run_program(foreman(R"(a: printf '%s|' "$A" "$B" "$C" "$D" $PORT)", env)).out,
            "[a] 7d||#fff|a b#c|80|\n");
}

TEST_F(Procfile, AnEmptyPortIsTheSameAsNone) {
  for (const char* env : {"PORT=", "PORT=''", "PORT= # to fill in"}) {
    Command command = foreman("a: echo $PORT", env);
    command.env = {{"PORT", "3000"}};
    EXPECT_EQ(run_program(command).out, "[a] 3000\n") << env;
  }
  Command command = foreman("a: echo $PORT");
  command.env = {{"PORT", ""}};
  EXPECT_EQ(run_program(command).out, "[a] 5000\n");
}

TEST_F(Procfile, LeavesVariablesToTheShell) {
  EXPECT_EQ(run_program(foreman("a: echo '$PORT' $A", "A=x; echo y")).out, "[a] $PORT x; echo y\n");
}

TEST_F(Procfile, WhatIsTypedReachesACommand) {
  const Fd keyboard{::posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC)};
  ASSERT_EQ(::unlockpt(keyboard.get()), 0);
  Command command = foreman("a: echo ready; read word; echo got $word");
  // The first terminal that the leader of a session opens becomes its own.
  command.argv.insert(command.argv.begin(),
                      {"sh", "-c", R"(exec "$@" <"$0")", ::ptsname(keyboard.get())});
  Running all{command};
  all.await("[a] ready\n");
  put(keyboard, "hello\n");
  all.await("[a] got hello\n");
}

TEST_F(Procfile, NamesTheLineThatIsWrongAndStartsNothing) {
  EXPECT_THAT(complaint("a: echo\noops\n"), HasSubstr("Procfilé:2: expected a name and then :"));
  EXPECT_THAT(complaint("a: echo\na: echo\n"), HasSubstr(":2: a is named twice"));
  EXPECT_THAT(complaint("a:\n"), HasSubstr(":1: a has no command"));
  EXPECT_THAT(complaint("a: echo\rb: echo"), HasSubstr(":1: a lone CR"));
  EXPECT_THAT(complaint(std::string{"a\0:\0", 4}), HasSubstr(":1: not plain text"));
  EXPECT_THAT(complaint("a: echo", "\nA=\"b\nc\""), HasSubstr(".env:2: the quote is not closed"));
  EXPECT_THAT(complaint("a: echo\nb: echo", "PORT=65500"),
              HasSubstr(":2: b would get a port over"));
  EXPECT_THAT(complaint("a: echo", "PORT=80x"), HasSubstr(".env:1: PORT must be a number"));
}

TEST_F(Procfile, ShowsOutputThatAPipeWouldHoldBack) {
  Running all{foreman("a: (echo one; sleep 1000) | sed s/one/two/")};
  all.await("[a] two\n");
  all.end_with();
}

TEST_F(Procfile, KeepsAWatchersInputOpen) {
  EXPECT_EQ(run_program(foreman("a: timeout 0.1 cat; echo $?")).out, "[a] 124\n");
}

TEST_F(Procfile, SaysWhenEachEndsCleanly) {
  const ProcessOutput run = run_program(foreman("a: true\nb: true\n"));
  EXPECT_TRUE(run.status.ok());
  EXPECT_THAT(run.err, AllOf(HasSubstr("[a] ended: exit 0\n"), HasSubstr("[b] ended: exit 0\n")));
}

TEST_F(Procfile, AFailureStopsTheRestAndGivesItsCode) {
  const ProcessOutput run = run_program(foreman("a: sleep 1000\nb: exit 3\n"));
  EXPECT_EQ(run.status.code, 3);
  EXPECT_THAT(run.err, HasSubstr("[b] failed: exit 3"));
  EXPECT_EQ(run_program(foreman("a: kill -9 $$")).status.code, 128 + SIGKILL);
}

TEST_F(Procfile, AlignsAndColoursNamesOnATerminal) {
  Command command = foreman("a: echo hi\nlonger: true\n");
  command.out = Redirect::terminal();
  EXPECT_EQ(run_program(command).out, "[\x1b[32ma     \x1b[0m] hi\n");
}

}  // namespace
