// check-redis, beside this file, tries it with the real clients.

#include "tests/examples/listening.hpp"

namespace {

std::string bulk(const std::string& bytes) {
  return '$' + std::to_string(bytes.size()) + "\r\n" + bytes + "\r\n";
}

std::string request(const Log& words) {
  std::string bytes = '*' + std::to_string(words.size()) + "\r\n";
  for (const std::string& word : words) bytes += bulk(word);
  return bytes;
}

TEST(MiniRedis, AnswersAPipelineInOrderAndKeepsAnyBytes) {
  Listening redis{example("mini_redis")};
  const std::string key{"k\r\n\0", 4};
  const std::string value = random_bytes(100'000);
  EXPECT_EQ(redis.ask(request({"PING"}) + request({"set", key, value}) + request({"GET", key}) +
                      request({"SET", "", ""}) + request({"GET", ""}) +
                      request({"DEL", key, "", "none"}) + request({"GET", key})),
            "+PONG\r\n+OK\r\n" + bulk(value) + "+OK\r\n$0\r\n\r\n:2\r\n$-1\r\n");
  EXPECT_EQ(redis.ask("set a b\n\r\nget a\r\nping hi\n"), "+OK\r\n" + bulk("b") + bulk("hi"));
  EXPECT_THAT(lines_of(redis.ask("INCR a\nSET a b EX 1\nEXPIRE a soon\nPING\n")),
              ElementsAre(StartsWith("-ERR unknown command"), StartsWith("-ERR unknown command"),
                          StartsWith("-ERR the seconds"), "+PONG\r"));
  redis.end_with();
}

TEST(MiniRedis, AKeyExpiresUnlessItIsSetDeletedOrGivenMoreTime) {
  Listening redis{example("mini_redis")};
  EXPECT_EQ(redis.ask("EXPIRE none 1\nSET now x\nEXPIRE now -1\nGET now\n"),
            ":0\r\n+OK\r\n:1\r\n$-1\r\n");
  redis.ask(
      "SET a x\nEXPIRE a 1\nSET a y\n"
      "SET b x\nEXPIRE b 1\nDEL b\nSET b y\n"
      "SET c y\nEXPIRE c 1\nEXPIRE c 9223372036854775807\n"
      "SET last x\nEXPIRE last 1\n");
  EXPECT_TRUE(eventually([&] {
    std::this_thread::sleep_for(50ms);
    return redis.ask("GET last\n") == "$-1\r\n";
  }));
  EXPECT_EQ(redis.ask("GET a\nGET b\nGET c\n"), bulk("y") + bulk("y") + bulk("y"));
  redis.end_with();
}

TEST(MiniRedis, AValueIsFreedWhenItExpiresOrIsReplacedThoughNobodyAsksForIt) {
  Listening redis{measured("mini_redis", {})};
  const int at_first = redis.memory("VmRSS");
  for (const char* last_request : {"EXPIRE a 1\n", "SET a short\n"}) {
    redis.ask(request({"SET", "a", std::string(40 << 20, 'x')}));
    EXPECT_GE(redis.memory("VmRSS"), at_first + 39);
    const int when_full = redis.memory("VmRSS");
    redis.ask(last_request);
    EXPECT_TRUE(eventually([&] { return redis.memory("VmRSS") < when_full - 35; })) << last_request;
  }
}

// These clients send no more, so a length must be refused without its bytes.
TEST(MiniRedis, BadInputEndsThatConnectionAloneAndNamesTheCause) {
  Listening redis{example("mini_redis")};
  const Fd bystander = redis.join();
  const std::map<std::string, std::string> causes{
      {"*x\r\n", "expected * and a length"},
      {"*1\r\nPING\r\n", "expected $ and a length"},
      {"*1\r\n$-1\r\n", "expected $ and a length"},
      {"*1\r\n$99999999999999999999\r\n", "expected $ and a length"},
      {"*65537\r\n", "over the limit"},
      {"*1\r\n$67108865\r\n", "over the limit"},
      {"*2\r\n$1\r\na\r\n$67108864\r\n", "over the limit"},
      {"*1\r\n$2\r\nPING\r\n", "a word is not as long as it says"}};
  for (const auto& [bytes, cause] : causes) {
    EXPECT_THAT(rest_for(redis.join(bytes)), StartsWith("-ERR Protocol error: " + cause));
  }
  EXPECT_EQ(rest_for(redis.join(std::string(65'538, 'x'))), "");
  redis.await("a line is over the limit of 65536 bytes");
  EXPECT_EQ(redis.ask("*3\r\n$3\r\nSET\r\n$1\r\na\r\n$5\r\nhal"), "");
  redis.await("the input ended after 3 of 7 bytes");
  put(bystander, "GET a\n");
  EXPECT_EQ(text_for(bystander, "\n"), "$-1\r\n");
  redis.end_with();
}

TEST(MiniRedis, AClientThatAsksForMuchAndDoesNotReadHoldsMemoryFlat) {
  Listening redis{measured("mini_redis", {})};
  const std::string value(1 << 20, 'x');
  redis.ask(request({"SET", "a", value}));
  const int at_first = redis.memory("VmHWM");
  const Fd greedy = redis.join(repeated("GET a\n", 100));
  for (int i = 0; i < 20; ++i) EXPECT_EQ(redis.ask("PING\n"), "+PONG\r\n");
  const std::string answer = bulk(value);
  for (int i = 0; i < 100; ++i) ASSERT_TRUE(bytes_for(greedy, answer.size()) == answer);
  EXPECT_LT(redis.memory("VmHWM"), at_first + 20);
}

TEST(MiniRedis, TermAnswersTheBusyAndClosesTheIdle) {
  Listening redis{traced(example("mini_redis"))};
  const Fd idle = redis.join("SET a b\nEXPIRE a 1000\n");
  const Fd busy = redis.join("PING\n*1\r\n$4\r\nPI");
  text_for(idle, ":1\r\n");
  text_for(busy, "+PONG\r\n");
  redis.child->send_signal(SIGTERM);
  EXPECT_EQ(rest_for(idle), "");
  put(busy, "NG\r\n");
  EXPECT_EQ(rest_for(busy), "+PONG\r\n");
  redis.await_success();
  EXPECT_THAT(redis.output, Not(HasSubstr("cut off")));
}

}  // namespace
