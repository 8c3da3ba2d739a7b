#include <fstream>

#include "tests/examples/example.hpp"

namespace {

class TailExample : public testing::Test {
 protected:
  TailExample() { tail.await("one\n"); }

  void append(const std::string& name, const std::string& text) {
    std::ofstream{dir.path(name), std::ios::app} << text;
  }

  void expect_in_all(const std::string& text) {
    tail.await(text);
    tail.end_with();
    EXPECT_EQ(tail.output, text);
  }

  TempDir dir;
  Running tail{example("tail", {dir.write("log", "one\n")})};
};

TEST_F(TailExample, FollowsAFileAsItGrows) {
  const std::string much = random_bytes(200'000);
  append("log", much);
  expect_in_all("one\n" + much);
}

TEST_F(TailExample, BeginsAgainAfterATruncation) {
  dir.write("log", "2\n");
  expect_in_all("one\n2\n");
}

TEST_F(TailExample, SeesATruncationThoughTheFileHasGrownSince) {
  tail.child->send_signal(SIGSTOP);
  dir.write("log", "longer than before\n");
  tail.child->send_signal(SIGCONT);
  expect_in_all("one\nlonger than before\n");
}

TEST_F(TailExample, FinishesARotatedFileAndThenFollowsTheNewOne) {
  std::filesystem::rename(dir.path("log"), dir.path("log.1"));
  dir.write("log", "");
  append("log.1", "two\n");
  tail.await("two\n");
  append("log.1", "three\n");
  append("log", "four\n");
  expect_in_all("one\ntwo\nthree\nfour\n");
}

TEST_F(TailExample, WaitsForARemovedFileToComeBack) {
  std::filesystem::remove(dir.path("log"));
  dir.write("log", "two\n");
  expect_in_all("one\ntwo\n");
}

TEST(Tail, WaitsForAFileThatIsNotThereYetOrWhoseFolderOrTargetIsNot) {
  const TempDir dir;
  std::filesystem::create_symlink("logs/new", dir.path("link"));
  Running file{example("tail", {dir.path("new")})};
  Running in_folder{example("tail", {dir.path("logs/new")})};
  Running link{example("tail", {dir.path("link")})};
  const std::string notice = "No such file or directory; waiting for it\n";
  for (Running* tail : {&file, &in_folder, &link}) tail->await(notice);
  std::filesystem::create_directory(dir.path("logs"));
  dir.write("new", "one\n");
  dir.write("logs/new", "one\n");
  for (Running* tail : {&file, &in_folder, &link}) {
    tail->await(notice + "one\n");
    tail->end_with();
  }
}

TEST(Tail, EndsWithTheCauseIfItIsGivenAFolder) {
  const TempDir dir;
  const ProcessOutput run = run_program(example("tail", {dir.path()}));
  EXPECT_EQ(run.status.code, 1);
  EXPECT_THAT(run.err, HasSubstr("Is a directory"));
}

}  // namespace
