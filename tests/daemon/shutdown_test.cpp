// What becomes of the work that is in flight when a daemon shuts down.

#include "tests/daemon/fixture.hpp"
#include "tests/support/server.hpp"

namespace {

struct Shutdown : InProcess {
  Shutdown() {
    daemon.set_task_grace(1h);
    daemon.when_initializing = [this] { client = add<beanstalk::Client>(server.address()); };
  }

  void queue_jobs(int count) {
    for (int i = 0; i < count; ++i) {
      client->queue("job", [this](Result<beanstalk::JobId> id) { last_stored = id.value(); });
    }
  }

  Server server;
  std::shared_ptr<beanstalk::Client> client;
  beanstalk::JobId last_stored = 0;
};

TEST_F(Shutdown, JobsQueuedInTheLastExecuteAreStored) {
  daemon.when_executing = [&] {
    queue_jobs(100);
    daemon.shutdown();
  };
  EXPECT_EQ(daemon.run(), 0);
  EXPECT_EQ(last_stored, 100U);
  EXPECT_THAT(messages(), IsEmpty());
}

TEST_F(Shutdown, AnIdleClientThatIsToldToQuitIsWaitedFor) {
  daemon.when_executing = [&] {
    if (daemon.iterations() == 1) queue_jobs(1);
    if (last_stored == 1) daemon.shutdown();
  };
  daemon.on_shutdown([&] { client->quit([&](const auto&) { daemon.log("has quit"); }); });
  EXPECT_EQ(daemon.run(), 0);
  EXPECT_THAT(messages(), ElementsAre("has quit"));
}

TEST_F(Shutdown, WorkBegunByAStoppedTasksCallbackOrByATearDownIsFinished) {
  struct Farewell : Daemon::Plugin {
    explicit Farewell(Shutdown& test) : test(test) {}
    void tear_down(Daemon& /*daemon*/) override {
      test.client = add<beanstalk::Client>(test.server.address());
      test.queue_jobs(1);
    }
    Shutdown& test;
  };
  const Fork slow_to_leave{[](const StopFlag&) { std::this_thread::sleep_for(50ms); }};
  daemon.when_executing = [&] {
    queue_jobs(1);
    daemon.start_task(slow_to_leave, [&](const auto&) { queue_jobs(1); });
    daemon.shutdown();
  };
  EXPECT_EQ(daemon.add_plugin(std::make_shared<Farewell>(*this)).run(), 0);
  EXPECT_EQ(last_stored, 3U);
}

TEST_F(Shutdown, ChildrenBegunMeanwhileAreStoppedInOrderAndTimersDelayNothing) {
  const Fork polite{[&](const StopFlag& stop) {
    while (!stop.requested()) std::this_thread::sleep_for(1ms);
    daemon.log("child leaving");
  }};
  daemon.on_shutdown([&] {
    add<IntervalEvent>(1ms, [] {});
    daemon.start_task(polite, [&](const auto&) {
      add<IntervalEvent>(1ms, [] {});
      add<ProcessEvent>(polite);
      daemon.start_task(polite);
    });
  });
  EXPECT_EQ(daemon.run(), 0);
  EXPECT_THAT(messages(), AllOf(SizeIs(3), Each("child leaving")));
}

TEST_F(Shutdown, WhatTheGraceCutsOffIsLoggedByNameAndTheCodeIsOne) {
  server.signal(SIGSTOP);
  daemon.set_task_grace(20ms).on_shutdown([&] { queue_jobs(1); });
  isolated([&] { EXPECT_EQ(daemon.run(), 1); });
  EXPECT_THAT(messages(), ElementsAre("error: cut off: beanstalk " + server.address().unix_socket));
}

TEST_F(Shutdown, WorkersKeepTheirOwnGraceWhenItIsLonger) {
  const Fork slow_to_leave{[&](const StopFlag&) {
    std::this_thread::sleep_for(50ms);
    daemon.log("worker leaving");
  }};
  daemon.on_shutdown([&] {
    daemon.start_workers({.workers = {{"w", slow_to_leave}}, .grace = 1h});
  });
  EXPECT_EQ(daemon.set_task_grace(0s).run(), 0);
  EXPECT_THAT(messages(), ElementsAre("worker leaving"));
}

// A daemon with one client, whose socket the test holds.
struct ShutdownWithAClient : InProcess {
  ShutdownWithAClient() {
    daemon.when_initializing = [this] {
      stream = add<StreamEvent>(std::move(sockets.first), [](const Result<void>&) {});
      stream->on_line([this](std::string_view) { on_request(); });
    };
  }

  std::pair<Fd, Fd> sockets = make_socket_pair();
  Fd& client = sockets.second;
  std::shared_ptr<StreamEvent> stream;
  std::function<void()> on_request;
};

TEST_F(ShutdownWithAClient, AnAnswerFromATaskIsStillSent) {
  put(client, "work\n");
  daemon.when_executing = [] {};
  on_request = [&] {
    daemon.start_task(Fork{[](const StopFlag&) { std::this_thread::sleep_for(30ms); }},
                      [&](const auto&) {
                        stream->write("done");
                        stream->close();
                      });
    std::raise(SIGTERM);
  };
  EXPECT_EQ(daemon.set_task_grace(1h).run(), 0);
  EXPECT_EQ(detail::read_what_is_there(client), "done");
}

TEST_F(ShutdownWithAClient, OneThatIsSilentIsNoError) {
  EXPECT_EQ(daemon.set_task_grace(10ms).run(), 0);
  EXPECT_THAT(messages(), IsEmpty());
}

TEST_F(ShutdownWithAClient, BytesThatItNeverTookMakeTheCodeOneThoughTheCallbackIgnoresThem) {
  daemon.on_shutdown([&] { stream->write(random_bytes(5'000'000)); });
  EXPECT_EQ(daemon.set_task_grace(10ms).run(), 1);
  EXPECT_THAT(messages(), ElementsAre(StartsWith("error: cut off: stream")));
}

TEST_F(Shutdown, ATaskThatHadToBeKilledMakesTheCodeOne) {
  daemon.on_shutdown([&] {
    daemon.start_task(Fork{[](const StopFlag&) { std::this_thread::sleep_for(1h); }},
                      [](const auto&) {});
  });
  isolated([&] { EXPECT_EQ(daemon.set_task_grace(10ms).run(), 1); });
  EXPECT_THAT(messages(), ElementsAre("error: cut off: fork"));
}

}  // namespace
