// The examples that use sockets, each against a server of the test's own.

#include <iterator>
#include <random>
#include <set>

#include "tests/examples/chat.hpp"

namespace {

TEST(ChatServer, PassesWholeLinesToTheOthers) {
  Chat chat{example("chat_server")};
  const Fd ada = chat.join();
  EXPECT_EQ(Chat::line_for(ada), "welcome; 1 here\n");
  const Fd bob = chat.join();
  EXPECT_EQ(Chat::line_for(bob), "welcome; 2 here\n");
  put(ada, "hel");
  put(bob, "hi\n");
  EXPECT_EQ(Chat::line_for(ada), "hi\n");
  put(ada, "lo\n");
  EXPECT_EQ(Chat::line_for(bob), "hello\n");
  chat.end_with();
}

TEST(ChatServer, DropsAGuestWhoNeverReads) {
  Chat chat;
  const Fd deaf = chat.join();
  const Fd ada = chat.join();
  EXPECT_EQ(Chat::line_for(ada), "welcome; 2 here\n");
  for (int i = 0; i < 400; ++i) put(ada, std::string(100'000, 'x') + '\n');
  ::shutdown(ada.get(), SHUT_WR);
  char byte = 0;
  EXPECT_EQ(::read(ada.get(), &byte, 1), 0);  // So the server has heard it all, and she has left.
  EXPECT_EQ(Chat::line_for(chat.join()), "welcome; 1 here\n");
  chat.end_with();
}

TEST(ChatServer, WritesNoMoreToAGuestWhoIsLeaving) {
  Chat chat;
  const Fd ada = chat.join();
  const Fd bob = chat.join();
  Chat::line_for(bob);
  const std::string speech =
      std::string(500'000, 'x') + '\n';  // Unread, it keeps her from closing.
  put(bob, speech);
  EXPECT_EQ(text_for(ada, "x"), "welcome; 1 here\nx");
  put(ada, "bye\n");
  ::shutdown(ada.get(), SHUT_WR);
  EXPECT_EQ(Chat::line_for(bob), "bye\n");
  ASSERT_TRUE(eventually([&] { return chat.ask("") == "welcome; 2 here\n"; }));
  put(bob, "she has gone\n");
  ::shutdown(bob.get(), SHUT_WR);
  rest_for(bob);
  EXPECT_TRUE(rest_for(ada) == speech.substr(1));
  chat.end_with();
}

TEST(ChatServer, TermPassesOnTheLinesThatHadComeAndThenClosesAll) {
  Chat chat{traced(example("chat_server"))};
  const Fd ada = chat.join();
  const Fd bob = chat.join();
  Chat::line_for(ada);
  Chat::line_for(bob);
  chat.send_with_term(bob, "last words\n");
  EXPECT_EQ(rest_for(ada), "last words\n");
  EXPECT_EQ(rest_for(bob), "");
  chat.await_success();
  EXPECT_THAT(chat.output, Not(HasSubstr("cut off")));
}

TEST(EchoServer, TermAnswersWhatHadComeAndClosesTheIdle) {
  Listening server{traced(example("echo_server"))};
  const Fd idle = server.join();
  const Fd busy = server.join("hello\n");
  text_for(busy, "\n");
  server.send_with_term(busy, "last words\n");
  EXPECT_EQ(rest_for(busy), "last words\n");
  EXPECT_EQ(rest_for(idle), "");
  server.await_success();
  EXPECT_THAT(server.output, Not(HasSubstr("cut off")));
}

TEST(Servers, SayFirstWhereTheyListenOrThatThePortIsTaken) {
  for (const char* name :
       {"chat_server", "echo_server", "http_server", "mini_redis", "status_port"}) {
    Listening first{plain(name, {"0"})};
    EXPECT_THAT(first.output, StartsWith("listening on 127.0.0.1 ")) << name;
    const ProcessOutput second = run_program(plain(name, {std::to_string(first.port)}));
    EXPECT_EQ(second.status.code, 1) << name;
    EXPECT_EQ(second.out, "") << name;
    EXPECT_THAT(second.err, HasSubstr("Address already in use")) << name;
  }
}

TEST(Talk, StopsSendingWhenTheServerHasHungUp) {
  EventLoop loop;
  const auto server = loop.add<ListenEvent>(Address{}, [](Fd socket) {
    const auto stream = add<StreamEvent>(std::move(socket), [](Result<void>) {});
    stream->on_bytes([stream](std::string_view) { stream->close_output(); });
  });
  Command talk = example("talk", {std::to_string(server->address().port)});
  talk.in = Redirect::file("/dev/zero");
  loop.add<ProcessEvent>(talk, [&](Result<ProcessOutput> run) {
    EXPECT_TRUE(run.value().status.ok());
    EXPECT_EQ(run.value().err, "");
    server->cancel();
  });
  loop.run();
}

TEST(EchoServer, SendsBackWhatItGets) {
  Listening server{example("echo_server")};
  const Fd client = server.join();
  put(client, "hello\n");
  EXPECT_EQ(text_for(client, "\n"), "hello\n");
  server.end_with();
}

TEST(EchoServer, RefusesAPortThatIsTooLarge) {
  EXPECT_THAT(run_program(example("echo_server", {"70000"})).err, HasSubstr("is no port"));
}

TEST(Queue, AStructGoesFromTheProducerToTheWorker) {
  const Server server{Server::On::Ipv4};
  const std::string address = "127.0.0.1:" + std::to_string(server.address().port);
  EXPECT_THAT(run_program(example("producer", {address})).out, HasSubstr("queued job 3"));
  Running worker{example("worker", {address})};
  worker.await("5 x fire extinguisher\n");
  worker.await("2 x green tea\n");
  worker.await("1 x birthday cake\n");
  worker.end_with();
}

class WorkQueue : public testing::Test {
 protected:
  // The ids in the daemon's lines of "did job ID".
  std::set<int> jobs_done() const {
    std::set<int> ids;
    for (const std::string& line : lines_of(daemon.output)) {
      if (line.find("did job ") != std::string::npos) {
        ids.insert(std::stoi(line.substr(line.rfind(' '))));
      }
    }
    return ids;
  }

  int server_count_of(const std::string& key) {
    int count = -1;
    client->get_server_stats(
        [&](const Result<beanstalk::Stats>& stats) { count = std::stoi(stats.value().at(key)); });
    while (count < 0) daemon.loop.step();
    return count;
  }

  int jobs_that_are(const std::string& state) { return server_count_of("current-jobs-" + state); }

  std::vector<pid_t> workers() const {
    const std::string pid = std::to_string(daemon.child->pid());
    std::istringstream children{content_of("/proc/" + pid + "/task/" + pid + "/children")};
    return {std::istream_iterator<pid_t>{children}, {}};
  }

  Server server;
  Running daemon{example("work_queue", {server.address().unix_socket})};
  std::shared_ptr<beanstalk::Client> client = daemon.loop.add<beanstalk::Client>(server.address());
};

TEST_F(WorkQueue, DoesEveryJobAtLeastOnceWhileWorkersAreKilled) {
  std::mt19937 random{1};
  int kills = 0;
  for (int job = 1; job <= 10'000; ++job) {
    client->queue(job % 100 == 0 ? "5" : "0");
    if (job % 500 != 0) continue;
    for (const auto leave = random() % 400; jobs_that_are("ready") > static_cast<int>(leave);) {
      daemon.loop.step(1ms);
    }
    if (const std::vector<pid_t> pids = workers(); !pids.empty()) {
      kills += static_cast<int>(::kill(pids[random() % pids.size()], SIGKILL) == 0);
    }
  }
  run_until(daemon.loop, [&] {
    return jobs_that_are("ready") + jobs_that_are("reserved") == 0 && jobs_that_are("ready") == 0;
  });
  daemon.end_with(SIGTERM);
  EXPECT_GE(kills, 10);
  EXPECT_EQ(jobs_done().size(), 10'000U);
}

TEST_F(WorkQueue, FinishesTheJobInHandOnTerm) {
  client->queue("300");
  run_until(daemon.loop, [&] { return jobs_that_are("reserved") == 1 || !jobs_done().empty(); });
  daemon.end_with(SIGTERM);
  EXPECT_THAT(jobs_done(), ElementsAre(1));
  EXPECT_EQ(jobs_that_are("ready"), 0);
}

TEST_F(WorkQueue, BeginsNoFurtherJobAfterTerm) {
  for (int i = 0; i < 12; ++i) client->queue("500");
  run_until(daemon.loop, [&] { return jobs_that_are("reserved") == 4 || !jobs_done().empty(); });
  // Frozen until the daemon stops them, so that it does not matter how long that takes.
  for (const pid_t worker : workers()) ::kill(worker, SIGSTOP);
  const int finished_before = server_count_of("cmd-delete");
  daemon.end_with(SIGTERM);
  EXPECT_LE(server_count_of("cmd-delete"), finished_before + 4);
  EXPECT_EQ(server_count_of("cmd-delete") + jobs_that_are("ready"), 12);
}

}  // namespace
