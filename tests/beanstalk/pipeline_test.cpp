// Many calls at once, waiting for jobs, quitting, and a server that goes away: all with a real one.

#include "tests/beanstalk/fixture.hpp"

namespace {

using Pipeline = WithServer;
using Waiting = WithServer;
using Reconnecting = WithServer;

// Over a Unix socket, a client that writes without reading is stuck after a few hundred of these.
TEST_F(Pipeline, ManyCallsAreAnsweredInOrderWithoutDeadlockAndQuitWaitsForThemAll) {
  JobId last = 0;
  for (int i = 0; i < 20'000; ++i) {
    client->queue(std::string(100, 'x'), [&](Result<JobId> id) { EXPECT_EQ(id.value(), ++last); });
  }
  EXPECT_EQ(client->backlog(), 20'000U);
  JobId last_at_quit = 0;
  client->quit([&](const Result<void>&) { last_at_quit = last; });
  loop.run();
  EXPECT_EQ(last_at_quit, 20'000U);
  EXPECT_THROW(client->queue("late"), std::logic_error);
}

TEST_F(Pipeline, CancelAnswersNothingAndClosesTheConnection) {
  put("work");
  const std::size_t descriptors = open_descriptors();
  client->assign([](const auto&) { ADD_FAILURE(); });
  client->cancel();
  loop.run();
  EXPECT_EQ(open_descriptors(), descriptors - 1);
}

TEST_F(Waiting, AssignsHoldUpNeitherAFinishNorAWatchNorAQueue) {
  put("first", {.time_to_run = 1h});
  const Job job = take();
  const std::vector<Answer<Job>> waiting(50);
  for (const auto& answer : waiting) client->assign(answer);
  EXPECT_FALSE(finish(job.id));
  client->watch_queue("other");
  client->select_queue("other");
  for (std::size_t i = 0; i < waiting.size(); ++i) client->queue("more");
  loop.run();
  for (const auto& answer : waiting) EXPECT_EQ(answer.value().body, "more");
}

TEST_F(Waiting, AJobFromAnotherClientEndsIt) {
  const auto producer = loop.add<beanstalk::Client>(server.address());
  loop.add<TimerEvent>(20ms, [&] { producer->queue("late"); });
  EXPECT_EQ(take().body, "late");
}

TEST_F(Waiting, ATimeoutIsNeverEarlyAndIsNotMistakenForASilentServer) {
  beanstalk::Options impatient = server.address();
  impatient.reply_timeout = 900ms;
  client = loop.add<beanstalk::Client>(impatient);
  const TimePoint begin = loop.now();
  const Answer<MaybeJob> slow;
  client->assign(1200ms, slow);
  EXPECT_FALSE(ask<MaybeJob>([&](auto then) { client->assign(50ms, then); }).value());
  EXPECT_GE(loop.now() - begin, 50ms);
  loop.run();
  EXPECT_FALSE(slow.value());
  EXPECT_GE(loop.now() - begin, 1200ms);
}

TEST_F(Waiting, DoesNotSpinOnDeadlineSoon) {
  put("short", {.time_to_run = 1s});  // All of its time is inside the server's one-second margin.
  take();
  ask<MaybeJob>([&](auto then) { client->assign(400ms, then); });
  EXPECT_LE(std::stoi(server_stats().at("cmd-reserve-with-timeout")), 7);
}

TEST_F(Waiting, AWorkerThatIgnoresQuittingIsToldSoAndDoesNotSpin) {
  std::function<void()> again = [&] { client->assign(10s, [&](const auto&) { again(); }); };
  again();
  client->quit();
  EXPECT_THAT(thrown<std::logic_error>([&] { loop.run(); }), HasSubstr("stop asking"));
  loop.run();
  EXPECT_FALSE(client->active());
}

TEST_F(Waiting, QuitAnswersItAndLetsALastJobBeFinished) {
  put("last");
  const Answer<Job> starved;
  const Answer<Job> too_late;
  const Answer<void> finished;
  client->assign([&](Result<Job> job) {
    client->finish(job.value().id, finished);
    client->assign(too_late);
  });
  client->assign(starved);
  client->quit();
  loop.run();
  EXPECT_FALSE(finished.code());
  EXPECT_EQ(starved.code(), Error::Quitting);
  EXPECT_EQ(too_late.code(), Error::Quitting);
}

TEST_F(Waiting, WindingDownAnswersItAndEveryOtherCallAndEndsTheClient) {
  const Answer<Job> starved;
  client->assign(starved);
  client->select_queue("other");
  const std::vector<Answer<JobId>> puts(100);
  for (const auto& answer : puts) client->queue("x", answer);
  loop.wind_down();
  loop.run();
  EXPECT_EQ(starved.code(), Error::Quitting);
  EXPECT_EQ(puts.back().value(), 100U);
  EXPECT_FALSE(client->active());
}

TEST_F(Waiting, AfterWindingDownAnEventThatEndsLaterCanStillFinishItsJob) {
  struct Slow : Probe {
    using Probe::Probe;
    void wind_down() override {}
  };
  put("work");
  const Job job = take();
  const Answer<Job> starved;
  const Answer<void> finished;
  client->assign(starved);
  int passes_since = 0;
  loop.add<Slow>(Steps{.tick =
                           [&](Event&) {
                             if (starved.arrived()) ++passes_since;
                             return passes_since < 10 ? Next::again() : Next::done();
                           },
                       .trigger = [&] { client->finish(job.id, finished); }});
  loop.wind_down();
  loop.run();
  EXPECT_FALSE(finished.code());
  EXPECT_FALSE(client->active());
}

TEST_F(Reconnecting, AKilledServerFailsEveryPendingCallOnceAndNoneIsResent) {
  const std::vector<Answer<Job>> assigns(2);
  for (const auto& answer : assigns) client->assign(answer);
  server_stats();
  server.signal(SIGSTOP);
  const Answer<JobId> in_flight;
  client->queue("once", in_flight);
  loop.step();
  server.restart();
  loop.run();
  EXPECT_THAT(in_flight.error().what(), HasSubstr("the outcome is unknown"));
  for (const auto& answer : assigns) EXPECT_EQ(answer.code(), Error::ConnectionLost);
  EXPECT_EQ(server_stats().at("cmd-put"), "0");
}

TEST_F(Reconnecting, InMidRunEachCallIsAnsweredExactlyOnce) {
  const std::vector<Answer<JobId>> answers(30'000);
  for (const auto& answer : answers) client->queue(std::string(100, 'x'), answer);
  run_until(loop, [&] { return answers[100].arrived(); });
  server.restart();
  loop.run();
  std::vector<std::error_code> phases;
  for (const auto& answer : answers) {
    if (phases.empty() || phases.back() != answer.code()) phases.push_back(answer.code());
  }
  EXPECT_THAT(phases, ElementsAre(std::error_code{}, Error::ConnectionLost, Error::NotSent));
  EXPECT_EQ(put("after"), 1U);
}

TEST_F(Reconnecting, RestoresTheQueuesFirstEvenAfterAFailedAttempt) {
  client->watch_queue("mail");
  client->ignore_queue("default");
  loop.run();
  server.kill();
  EXPECT_EQ(ask<void>([&](auto then) { client->select_queue("mail", then); }).code(),
            std::errc::connection_refused);
  server.restart();
  put("letter");
  EXPECT_EQ(job_stats(take().id).at("tube"), "mail");
  EXPECT_THAT(ask<Log>([&](auto then) { client->get_watched_queues(then); }).value(),
              ElementsAre("mail"));
}

TEST_F(Reconnecting, AnOldIdNeverFinishesANewJob) {
  put("old");
  const Job old = take();
  server.restart();
  ASSERT_EQ(put("new"), old.id);
  EXPECT_EQ(finish(old.id), Error::StaleJob);
  const Job fresh = take();
  EXPECT_EQ(finish(old.id), Error::StaleJob);
  EXPECT_EQ(job_stats(fresh.id).at("state"), "reserved");
  client->suspend(fresh.id);
  client->kick_job(fresh.id);
  EXPECT_FALSE(finish(take().id));
}

TEST_F(Reconnecting, NorDoesTheIdOfAJobThatWasGivenBack) {
  put("old");
  const Job old = take();
  client->suspend(old.id);
  loop.run();
  server.restart();
  const JobId fresh = put("new");
  EXPECT_EQ(finish(old.id), Error::StaleJob);
  EXPECT_FALSE(ask<void>([&](auto then) { client->delete_job(fresh, then); }).code());
}

TEST_F(Reconnecting, NorDoesTheIdOfAJobThatWasOnlyQueued) {
  const JobId old = put("old");
  server.restart();
  ASSERT_EQ(put("new"), old);
  EXPECT_EQ(finish(old), Error::StaleJob);
}

TEST_F(Reconnecting, TheSameJobAssignedAgainKeepsItsId) {
  put("same");
  const Job before = take();
  server.restart();
  put("same");
  EXPECT_EQ(take().id, before.id);
  EXPECT_FALSE(finish(before.id));
}

using Connecting = WithClient;

TEST_F(Connecting, WorksOverIpv4Ipv6AndByName) {
  const Server four{Server::On::Ipv4};
  const Server six{Server::On::Ipv6};
  const beanstalk::Options by_name{.host = "localhost", .port = four.address().port};
  for (const beanstalk::Options& address : {four.address(), six.address(), by_name}) {
    client = loop.add<beanstalk::Client>(address);
    put(address.host);
    EXPECT_EQ(take().body, address.host);
  }
}

TEST_F(Connecting, AnUnknownHostIsAnError) {
  // No resolver can be asked for a name with an empty label, so nothing leaves this machine.
  client = loop.add<beanstalk::Client>(beanstalk::Options{.host = "no..host"});
  EXPECT_EQ(ask<JobId>([&](auto then) { client->queue("x", then); }).code(), Error::UnknownHost);
}

TEST_F(Connecting, ALookUpThatTakesTooLongIsCalledOff) {
  client =
      loop.add<beanstalk::Client>(beanstalk::Options{.host = "no..host", .reply_timeout = 1ns});
  EXPECT_THAT(ask<JobId>([&](auto then) { client->queue("x", then); }).error().what(),
              HasSubstr("look up no..host (timed out)"));
  EXPECT_FALSE(has_children());
}

}  // namespace
