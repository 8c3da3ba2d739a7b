// Running out of descriptors and of processes: a clear error, and then recovery.

#include <set>

#include "tests/examples/chat.hpp"
#include "tests/soak/soak.hpp"

namespace {

// Tries one thing of each kind, and gives "ok" or the error for each.
Log try_everything(EventLoop& loop, beanstalk::Client& client) {
  Log outcomes;
  const auto note = [&](const auto& result) {
    outcomes.emplace_back(result ? "ok" : result.error().what());
  };
  loop.add<ReadFileEvent>("/dev/null", note);
  loop.add<ReadLinesEvent>(
      "/dev/null", [](std::string_view) {}, note);
  loop.add<ProcessEvent>(Command{{"true"}}, note);
  loop.add<ProcessEvent>(Fork{[] {}}, note);
  loop.add<SupervisorEvent>(
      SupervisorOptions{.workers = {{"w", Command{{"true"}}}}, .stop_on_signals = false}, note);
  client.queue("job", note);
  loop.run();
  return outcomes;
}

TEST_F(Soak, OutOfDescriptors) {
  const Server server;
  EventLoop loop;
  const auto client = loop.add<beanstalk::Client>(server.address());
  {
    const Limit none{RLIMIT_NOFILE, 3};
    EXPECT_THAT(try_everything(loop, *client),
                AllOf(SizeIs(6), Each(HasSubstr("Too many open files"))));
    EXPECT_THROW(loop.add<SignalEvent>(SIGUSR1, [] {}), std::system_error);
    EXPECT_THROW(EventLoop{}, std::system_error);
  }
  EXPECT_THAT(try_everything(loop, *client), AllOf(SizeIs(6), Each("ok")));
}

TEST_F(Soak, EachStepOfALaunchCanRunOutOfDescriptors) {
  std::set<bool> outcomes;
  for (rlim_t spare = 2; spare < 14; ++spare) {
    EventLoop loop;
    const Limit few{RLIMIT_NOFILE, open_descriptors() + spare};
    loop.add<ProcessEvent>(Command{{"true"}},
                           [&](const auto& child) { outcomes.insert(bool{child}); });
    loop.run();
  }
  EXPECT_THAT(outcomes, ElementsAre(false, true));
}

TEST_F(Soak, OutOfProcesses) {
  isolated([] {
    if (::geteuid() == 0) {
      ASSERT_EQ(::setuid(65534), 0);  // The limit does not bind root.
    }
    {
      const Limit none{RLIMIT_NPROC, 0};
      for (const Program& program : {Program{Command{{"/bin/true"}}}, Program{Fork{[] {}}}}) {
        EXPECT_THAT(thrown<std::system_error>([&] { run_program(program); }),
                    HasSubstr("ulimit -u"));
      }
    }
    EXPECT_TRUE(run_program(Command{{"/bin/true"}}).status.ok());
  });
}

TEST_F(Soak, TheChatServerPausesAtTheDescriptorLimitAndRecovers) {
  Chat chat{
      Command{.argv = {"sh", "-c", R"(ulimit -n 16; exec "$0")", built("examples/chat_server")},
              .env = {{"EVENTLOOP_TRACE", "1"}}}};
  std::vector<Fd> guests;
  for (int i = 0; i < 2; ++i) Chat::line_for(guests.emplace_back(chat.join()));
  put(guests[0], "before\n");
  EXPECT_EQ(Chat::line_for(guests[1]), "before\n");
  while (guests.size() < 20) guests.push_back(chat.join());
  chat.await("accept: Too many open files");

  const auto count = [&](const std::string& text) {
    const Log lines = lines_of(chat.output);
    return std::count_if(lines.begin(), lines.end(),
                         [&](const auto& line) { return line.find(text) != line.npos; });
  };
  run_until(chat.loop, [&] { return count("woken by a deadline") >= 3; });  // It sleeps, not spins.
  EXPECT_EQ(count("accept: "), 1);
  put(guests[0], "still here\n");
  EXPECT_EQ(Chat::line_for(guests[1]), "still here\n");

  guests.erase(guests.begin(), guests.end() - 1);
  run_until(chat.loop,
            [&] { return detail::read_what_is_there(guests[0]).starts_with("welcome"); });
  chat.end_with();
}

}  // namespace
