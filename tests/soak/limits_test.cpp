// Every stated limit, with a cap on memory. The suite's main() caps the time.

#include "tests/soak/soak.hpp"
#include "tests/support/server.hpp"

namespace {

class Limits : public Soak {
 protected:
  // The sanitizers have reserved terabytes of addresses already, so a cap counts from there.
  static Limit cap_memory(std::size_t megabytes) {
    std::size_t pages = 0;
    std::ifstream{"/proc/self/statm"} >> pages;
    return {RLIMIT_AS, pages * static_cast<std::size_t>(::getpagesize()) + (megabytes << 20U)};
  }

  template <class E, class... Args>
  static std::string error_of(Args... args) {
    const Limit cap = cap_memory(2600);  // A string of 1 GiB, and the one that it is moving to.
    return thrown<std::system_error>([&] {
      EventLoop{}.run([&] { add<E>(args..., [](const auto& result) { result.value(); }); });
    });
  }

  const Command endless{{"cat", "/dev/zero"}};
};

TEST_F(Limits, AFile) {
  EXPECT_THAT(error_of<ReadFileEvent>("/dev/zero"),
              AllOf(HasSubstr("1 GiB"), HasSubstr("ReadLinesEvent")));
}

TEST_F(Limits, ALine) {
  EXPECT_THAT(error_of<ReadLinesEvent>("/dev/zero", [](std::string_view) {}), HasSubstr("64 MiB"));
}

TEST_F(Limits, AChildsOutput) {
  EXPECT_THAT(error_of<ProcessEvent>(endless), AllOf(HasSubstr("1 GiB"), HasSubstr("on_line")));
}

TEST_F(Limits, UnreadWorkerOutput) {
  EXPECT_THAT(error_of<SupervisorEvent>(
                  SupervisorOptions{.workers = {{"w", endless}}, .output = Output::Keep}),
              AllOf(HasSubstr("1 GiB"), HasSubstr("worker w")));
}

TEST_F(Limits, AJobsBody) {
  const Server server;
  EventLoop loop;
  const Limit cap = cap_memory(1100);
  const std::string body((std::size_t{1} << 30U) + 1, 'x');
  const auto client = loop.add<beanstalk::Client>(server.address());
  EXPECT_THROW(client->queue(body), std::invalid_argument);
  client->cancel();
}

TEST_F(Limits, AWorkersEndlessLineIsForwardedInFlatMemory) {
  isolated([] {
    ::dup2(Fd{::open("/dev/null", O_WRONLY)}.get(), STDOUT_FILENO);
    const Limit cap = cap_memory(1000);
    EventLoop{}.run([] {
      add<SupervisorEvent>(SupervisorOptions{{{"w", shell("head -c 3G /dev/zero")}}});
    });
  });
}

TEST_F(Limits, TenGigabytesOfLinesPassThroughFlatMemory) {
  FILE* const stream = ::popen("yes $(printf %0999d 0) | head -c 10000000000", "r");
  const Limit cap = cap_memory(100);
  const std::size_t before = allocated_bytes();
  std::size_t lines = 0;
  std::size_t most = 0;
  EventLoop{}.run([&] {
    add<ReadLinesEvent>("/dev/fd/" + std::to_string(::fileno(stream)), [&](std::string_view) {
      if (++lines % 100'000 == 0) most = std::max(most, allocated_bytes());
    });
  });
  ::pclose(stream);
  EXPECT_EQ(lines, 10'000'000U);
  EXPECT_LT(most, before + 1'000'000);
}

}  // namespace
