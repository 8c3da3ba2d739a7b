// What a real server does not do on request. Here the test itself plays the server.

#include <array>

#include "tests/beanstalk/fixture.hpp"

namespace {

struct FaultyServer : WithClient {
  FaultyServer() { client = loop.add<beanstalk::Client>(listener.address); }

  std::string await_commands() {
    ::fcntl(listener.socket.get(), F_SETFL, O_NONBLOCK);
    std::string commands;
    run_until(loop, [&] {
      if (!peer.is_open()) peer = Fd{::accept(listener.socket.get(), nullptr, nullptr)};
      return !(commands = detail::read_what_is_there(peer)).empty();
    });
    return commands;
  }

  // What a put is answered with, when the server says `reply`.
  Answer<JobId> put_answered_by(const std::string& reply) {
    return ask<JobId>([&](auto then) {
      client->queue("x", then);
      await_commands();
      ::put(peer, reply);
    });
  }

  bool was_hung_up_on() {
    char byte = 0;
    const bool hung_up = ::recv(peer.get(), &byte, 1, MSG_DONTWAIT) == 0;
    if (hung_up) peer.close();
    return hung_up;
  }

  TempDir dir;
  Listener listener = Listener::at_path(dir.path("socket"));
  Fd peer;
};

TEST_F(FaultyServer, OnePassesCallsArriveTogether) {
  client->select_queue("mail");
  client->queue("hi");
  client->finish(18446744073709551615U);
  EXPECT_EQ(await_commands(),
            "use mail\r\nput 1024 0 60 2\r\nhi\r\ndelete 18446744073709551615\r\n");
}

TEST_F(FaultyServer, ItsOwnTroublesAreErrorsThatKeepTheConnection) {
  EXPECT_EQ(put_answered_by("OUT_OF_MEMORY\r\n").code(), Error::OutOfMemory);
  EXPECT_EQ(put_answered_by("INTERNAL_ERROR\r\n").code(), Error::InternalError);
  EXPECT_THAT(put_answered_by("BURIED 12\r\n").error().what(),
              AllOf(HasSubstr("job 12"), HasSubstr("suspended")));
  EXPECT_FALSE(was_hung_up_on());
}

TEST_F(FaultyServer, AReplyThatBreaksTheProtocolClosesTheConnection) {
  for (const std::string& reply :
       Log{"DELETED\r\n", "BAD_FORMAT\r\n", "EXPECTED_CRLF\r\n", "INSERTED x\r\n",
           "FOUND 1 99999999999\r\n", std::string(300, 'x')}) {
    EXPECT_EQ(put_answered_by(reply).code(), Error::BadReply) << reply;
    EXPECT_TRUE(was_hung_up_on()) << reply;
  }
  EXPECT_EQ(put_answered_by("INSERTED 1\r\nINSERTED 2\r\n").value(), 1U);
  EXPECT_TRUE(was_hung_up_on());
}

TEST_F(FaultyServer, BrokenStatsAreAnsweredOnce) {
  const Answer<Stats> stats;
  client->get_server_stats(stats);
  await_commands();
  ::put(peer, "OK 4\r\nnope\r\n");
  loop.run();
  EXPECT_EQ(stats.code(), Error::BadReply);
}

TEST_F(FaultyServer, FailingToRestoreAQueueClosesTheConnection) {
  client->select_queue("mail");
  await_commands();
  ::put(peer, "USING mail\r\n");
  loop.run();
  peer.close();
  EXPECT_EQ(put_answered_by("OUT_OF_MEMORY\r\n").code(), Error::ConnectionLost);
}

// As beanstalkd does when its binlog's disk is full. A job that it cannot kick may go to the back.
TEST_F(FaultyServer, RestoreFailsWhenAJobThatCouldNotBeKickedComesUpAgain) {
  const Answer<std::size_t> restored;
  client->restore(10, restored);
  for (const char* reply : {"FOUND 1 0\r\n\r\n", "NOT_FOUND\r\n", "FOUND 2 0\r\n\r\n",
                            "NOT_FOUND\r\n", "FOUND 1 0\r\n\r\n"}) {
    await_commands();
    ::put(peer, reply);
  }
  loop.run();
  EXPECT_EQ(restored.code(), Error::NotRestored);
  EXPECT_THAT(restored.error().what(), HasSubstr("restore job 1"));
}

TEST_F(FaultyServer, OneTooOldForReserveJobSaysSoAndKeepsTheConnection) {
  const Answer<Job> job;
  client->reserve_job(1, job);
  await_commands();
  ::put(peer, "BAD_FORMAT\r\n");
  loop.run();
  EXPECT_EQ(job.code(), Error::Unsupported);
  EXPECT_FALSE(was_hung_up_on());
}

TEST_F(FaultyServer, OneThatHangsUpAtOnceIsTriedLessAndLessOftenUntilItAnswers) {
  ::fcntl(listener.socket.get(), F_SETFL, O_NONBLOCK);
  EventLoop fast{Time::Virtual};
  const auto eager = fast.add<beanstalk::Client>(listener.address);
  std::vector<long> tenths_of_a_second;
  for (const bool answers : {false, false, false, true, false}) {
    const Answer<JobId> answer;
    eager->queue("x", answer);
    for (peer.close(); !peer.is_open(); fast.step(1ms)) {
      peer = Fd{::accept(listener.socket.get(), nullptr, nullptr)};
    }
    tenths_of_a_second.push_back(elapsed(fast) / 100ms);
    if (answers) ::put(peer, "INSERTED 1\r\n");
    ::shutdown(peer.get(), SHUT_WR);
    fast.run();
    fast.step();
  }
  EXPECT_THAT(tenths_of_a_second, ElementsAre(0, 1, 3, 7, 8));
}

TEST(AbsentServer, IsTriedAgainAfterAPauseThatGrowsToTwoSeconds) {
  const TempDir dir;
  EventLoop loop{Time::Virtual};
  const auto client =
      loop.add<beanstalk::Client>(beanstalk::Options{.unix_socket = dir.path("no")});
  std::vector<long> tenths_of_a_second;
  while (tenths_of_a_second.size() < 8) {
    client->queue("x", [&](const auto&) { tenths_of_a_second.push_back(elapsed(loop) / 100ms); });
    loop.run();
  }
  EXPECT_THAT(tenths_of_a_second, ElementsAre(0, 1, 3, 7, 15, 31, 51, 71));
}

TEST_F(FaultyServer, AnAssignAsksOnceMoreWhenItsTimeIsUp) {
  EventLoop fast{Time::Virtual};
  const Answer<MaybeJob> answer;
  fast.add<beanstalk::Client>(listener.address)->assign(90ms, answer);
  while (!answer.arrived()) {
    fast.step(1ms);
    if (!peer.is_open() && elapsed(fast) > 5ms) {
      peer = Fd{::accept(listener.socket.get(), nullptr, nullptr)};
    }
    if (detail::read_what_is_there(peer).empty()) continue;
    ::put(peer, elapsed(fast) < 50ms ? "TIMED_OUT\r\n" : "RESERVED 1 4\r\nlate\r\n");
  }
  EXPECT_TRUE(answer.value());
  EXPECT_EQ(elapsed(fast), 90ms);
}

TEST_F(FaultyServer, TimeThatOurOwnLoopWasHeldUpIsNotItsSilence) {
  beanstalk::Options impatient = listener.address;
  impatient.reply_timeout = 200ms;
  client = loop.add<beanstalk::Client>(impatient);
  const Answer<JobId> answer;
  client->queue(std::string(1'000'000, 'x'), answer);
  await_commands();
  std::this_thread::sleep_for(250ms);
  loop.step(0s);
  loop.step(0s);
  EXPECT_FALSE(answer.arrived());
}

TEST(SilentServer, EndsInATimeOutThoughCallsKeepComing) {
  const TempDir dir;
  const Listener listener = Listener::at_path(dir.path("socket"));
  EventLoop loop{Time::Virtual};
  const auto client = loop.add<beanstalk::Client>(listener.address);
  const Answer<JobId> first;
  client->queue("x", first);
  loop.add<IntervalEvent>(3s, [&] { client->queue("x", [](const auto&) {}); })
      ->keep_loop_alive(false);
  loop.run();
  EXPECT_EQ(first.code(), Error::TimedOut);
  EXPECT_EQ(elapsed(loop) / 1s, 10);
}

TEST(SilentServer, ThatTakesNoMoreConnectionsEndsInATimeOutAfterOneSecond) {
  const Listener listener = Listener::on_loopback(AF_INET, 0);  // It has room for one.
  EventLoop loop{Time::Virtual};
  const std::array<Answer<JobId>, 2> answers;
  for (const auto& answer : answers) {
    loop.add<beanstalk::Client>(listener.address)->queue("x", answer);
  }
  while (!answers[1].arrived()) loop.step();
  EXPECT_EQ(answers[1].code(), std::errc::timed_out);
  EXPECT_EQ(elapsed(loop) / 1s, 1);
}

}  // namespace
