// The main() of every test suite. A test that is skipped, or that hangs, fails the run.

#include <unistd.h>

#include <gtest/gtest.h>

namespace {

class TimeLimit : public testing::EmptyTestEventListener {
  void OnTestStart(const testing::TestInfo& /*test*/) override { ::alarm(300); }
};

}  // namespace

int main(int argc, char** argv) {
  ::unsetenv("EVENTLOOP_TRACE");
  testing::InitGoogleTest(&argc, argv);
  testing::UnitTest& tests = *testing::UnitTest::GetInstance();
  tests.listeners().Append(new TimeLimit);
  const int failed = RUN_ALL_TESTS();
  return failed != 0 || tests.skipped_test_count() > 0 ? 1 : 0;
}
