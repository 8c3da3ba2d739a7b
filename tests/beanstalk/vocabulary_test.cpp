// Each call, against a real server.

#include "tests/beanstalk/fixture.hpp"

namespace {

using Calls = WithServer;
using Names = std::vector<std::string>;
const std::error_code no_error;

TEST_F(Calls, AJobGoesThroughItsWholeLife) {
  const JobId id = put("work", {.priority = 5});
  const auto state = [&] { return job_stats(id).at("state") + ' ' + job_stats(id).at("pri"); };
  EXPECT_EQ(state(), "ready 5");
  EXPECT_EQ(take().body, "work");
  client->touch(id);
  EXPECT_EQ(state(), "reserved 5");
  client->release(id, {.delay = 1h});
  EXPECT_EQ(state(), "delayed 5");
  client->kick_job(id);
  EXPECT_EQ(ask<Job>([&](auto then) { client->reserve_job(id, then); }).value().id, id);
  client->suspend(id);
  EXPECT_EQ(state(), "buried 5");
  client->restore(1);
  client->release(take().id, {.priority = 0});
  EXPECT_EQ(state(), "ready 0");
  client->suspend(take().id, {.priority = 7});
  EXPECT_EQ(state(), "buried 7");
  client->delete_job(id);
  EXPECT_EQ(finish(id), Error::NotFound);
}

TEST_F(Calls, DefaultsCanBeSetForTheClientAndForOneCall) {
  const auto settings = [&](const beanstalk::JobOptions& options) {
    const Stats stats = job_stats(put("", options));
    return stats.at("pri") + ' ' + stats.at("delay") + ' ' + stats.at("ttr");
  };
  EXPECT_EQ(settings({}), "1024 0 60");
  client->set_default_priority(4294967295);
  client->set_default_delay(1500ms);
  client->set_default_time_to_run(1min);
  EXPECT_EQ(settings({.time_to_run = 9s}), "4294967295 2 9");
  EXPECT_EQ(settings({.priority = 0, .delay = loop.now() - 1h}), "0 0 60");
  EXPECT_THAT(settings({.delay = std::chrono::system_clock::now() + 9999s}), HasSubstr(" 999"));
  EXPECT_THAT(settings({.delay = loop.now() + 9999s}), HasSubstr(" 999"));
}

TEST_F(Calls, BodiesComeBackExactly) {
  for (const std::string& body :
       Names{"", "\r\n", "line\n", "DELETED\r\nquit\r\n", random_bytes(65535)}) {
    put(body);
    EXPECT_TRUE(take().body == body) << body.size();
  }
}

TEST_F(Calls, QueuesAreSelectedWatchedAndListedAndTheirNamesStayText) {
  client->select_queue("007");
  put("secret");
  EXPECT_EQ(ask<std::string>([&](auto then) { client->get_selected_queue(then); }).value(), "007");
  EXPECT_EQ(ask<std::size_t>([&](auto then) { client->watch_queue("007", then); }).value(), 2U);
  client->ignore_queue("default");
  EXPECT_EQ(ask<std::size_t>([&](auto then) { client->ignore_queue("007", then); }).code(),
            Error::NotIgnored);
  EXPECT_THAT(ask<Names>([&](auto then) { client->get_watched_queues(then); }).value(),
              ElementsAre("007"));
  EXPECT_THAT(ask<Names>([&](auto then) { client->get_queues(then); }).value(), Contains("007"));
  EXPECT_EQ(job_stats(take().id).at("tube"), "007");
  EXPECT_THAT(server_stats().at("version"), MatchesRegex("[0-9].*"));
}

TEST_F(Calls, ShowLooksWithoutTakingAndGivesNothingForWhatIsNotThere) {
  EXPECT_FALSE(ask<MaybeJob>([&](auto then) { client->show_next_ready_job(then); }).value());
  put("suspended");
  client->suspend(take().id);
  put("delayed", {.delay = 1h});
  const JobId id = put("ready");
  EXPECT_EQ(ask<MaybeJob>([&](auto then) { client->show_next_ready_job(then); }).value()->body,
            "ready");
  EXPECT_EQ(ask<MaybeJob>([&](auto then) { client->show_next_delayed_job(then); }).value()->body,
            "delayed");
  EXPECT_EQ(ask<MaybeJob>([&](auto then) { client->show_next_suspended_job(then); }).value()->body,
            "suspended");
  const MaybeJob job =
      ask<MaybeJob>([&](auto then) { client->show_job(id, {.stats = true}, then); }).value();
  EXPECT_EQ(job->body + ' ' + job->stats.at("state"), "ready ready");
  EXPECT_FALSE(ask<MaybeJob>([&](auto then) { client->show_job(999, then); }).value());
  EXPECT_FALSE(
      ask<std::optional<Stats>>([&](auto then) { client->get_queue_stats("none", then); }).value());
}

TEST_F(Calls, RestoreTakesSuspendedJobsOnlyAndIsNotOvertaken) {
  for (int i = 0; i < 3; ++i) {
    put("suspended");
    client->suspend(take().id);
  }
  const JobId delayed = put("delayed", {.delay = 1h});
  const Answer<std::size_t> first;
  const Answer<std::size_t> second;
  client->restore(2, first);
  client->restore(10, second);
  client->select_queue("other");
  loop.run();
  EXPECT_EQ(first.value(), 2U);
  EXPECT_EQ(second.value(), 1U);
  EXPECT_EQ(job_stats(delayed).at("state"), "delayed");
}

TEST_F(Calls, APausedQueueGivesNoJob) {
  put("work");
  client->pause_queue("default", 1h);
  EXPECT_FALSE(ask<MaybeJob>([&](auto then) { client->assign(0s, then); }).value());
  client->pause_queue("default", 0s);
  EXPECT_EQ(take().body, "work");
}

TEST_F(Calls, ServerErrorsCanBeToldApartAndLeaveTheConnectionOpen) {
  const auto try_put = [&](const std::string& body) {
    return ask<JobId>([&](auto then) { client->queue(body, then); }).code();
  };
  EXPECT_EQ(try_put(std::string(3'000'000, 'x')), Error::JobTooBig);
  EXPECT_EQ(ask<void>([&](auto then) { client->release(1, then); }).code(), Error::NotFound);
  server.signal(SIGUSR1);
  EXPECT_EQ(try_put("x"), Error::Draining);
  EXPECT_EQ(server_stats().at("total-connections"), "1");
}

TEST_F(Calls, BadNamesAndNumbersThrowSendNothingAndHarmNoLaterCall) {
  for (const std::string& name : Names{"", "-a", "a b", "a\r\nquit", "é", std::string(201, 'a')}) {
    EXPECT_THROW(client->select_queue(name), std::invalid_argument);
  }
  for (const auto& options : std::vector<beanstalk::JobOptions>{
           {.priority = -1}, {.priority = 1LL << 32}, {.delay = -1ms}, {.time_to_run = forever}}) {
    EXPECT_THROW(client->queue("delete 1", options), std::invalid_argument);
  }
  EXPECT_THROW(client->restore(-1), std::invalid_argument);
  EXPECT_THROW(client->assign(nullptr), std::invalid_argument);
  EXPECT_EQ(client->backlog(), 0U);
  client->select_queue(std::string(200, 'a'));
  EXPECT_EQ(put("fine"), 1U);
}

TEST_F(Calls, BadOptionsThrow) {
  for (const auto& options : std::vector<beanstalk::Options>{{.port = 70000},
                                                             {.host = std::string{"a\0b", 3}},
                                                             {.unix_socket = std::string(200, 'a')},
                                                             {.reply_timeout = 0s},
                                                             {.priority = -1}}) {
    EXPECT_THROW(loop.add<beanstalk::Client>(options), std::invalid_argument);
  }
}

TEST_F(Calls, AnErrorWithNoCallbackLeavesThroughRunAndOtherCallsAreStillAnswered) {
  const Answer<JobId> later;
  client->finish(999);
  client->queue("work", later);
  EXPECT_THAT(thrown<std::system_error>([&] { loop.run(); }), HasSubstr("no such job"));
  EXPECT_FALSE(later.arrived());
  loop.run();
  EXPECT_EQ(later.code(), no_error);
}

TEST_F(Calls, AnExceptionIsNotLostWhenItsCallbackAlsoQuits) {
  client->finish(999, [&](const Result<void>& result) {
    loop.quit();
    result.value();
  });
  EXPECT_THROW(loop.run(), std::system_error);
}

TEST_F(Calls, TheLoopIsKeptAliveOnlyWhileOneIsUnanswered) {
  EXPECT_THAT(loop.pending(), IsEmpty());
  client->queue("work", {.priority = 0});
  EXPECT_THAT(loop.pending(), ElementsAre(StartsWith("beanstalk /")));
  loop.run();
  EXPECT_TRUE(client->active());
}

}  // namespace
