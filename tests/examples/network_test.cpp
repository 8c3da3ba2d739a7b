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

TEST(EchoServer, SendsBackWhatItGets) {
  Chat server{example("echo_server")};
  const Fd client = server.join();
  put(client, "hello\n");
  EXPECT_EQ(Chat::line_for(client), "hello\n");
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
