// The wire format alone: no socket and no loop.

#include "eventloop/beanstalk/wire.hpp"

#include <random>

#include "tests/support/test.hpp"

namespace {

namespace wire = beanstalk::wire;
using testing::Pair;
using wire::Reply;

std::vector<Reply> parse(const std::vector<std::string>& pieces) {
  std::vector<Reply> replies;
  std::string input;
  for (const std::string& piece : pieces) {
    std::string_view rest = input += piece;
    while (const std::optional<Reply> reply = wire::take_reply(rest)) replies.push_back(*reply);
    input.erase(0, input.size() - rest.size());
  }
  return replies;
}

std::pair<Reply, std::string> random_reply(std::mt19937_64& random) {
  const std::uint64_t id = random() >> (random() % 64);
  std::string body;
  for (auto count = random() % 6; count > 0; --count) {
    body += Log{
        "\r\n", "\n", "\r", std::string(1, '\0'), "DELETED", std::string(230, 'x')}[random() % 6];
  }
  const std::string framed = std::to_string(body.size()) + "\r\n" + body + "\r\n";
  switch (random() % 5) {
    case 0:
      return {{"RESERVED", id, body}, "RESERVED " + std::to_string(id) + ' ' + framed};
    case 1:
      return {{"OK", 0, body}, "OK " + framed};
    case 2:
      return {{"INSERTED", id}, "INSERTED " + std::to_string(id) + "\r\n"};
    case 3:
      return {{"USING", 0, "a.b"}, "USING a.b\r\n"};
    default:
      return {{"BURIED"}, "BURIED\r\n"};
  }
}

TEST(Wire, RepliesAreTheSameWhereverTheBytesAreSplit) {
  std::mt19937_64 random{1};
  for (int round = 0; round < 30; ++round) {
    std::vector<Reply> expected;
    std::string bytes;
    for (int i = 0; i < 6; ++i) {
      const auto [reply, encoded] = random_reply(random);
      expected.push_back(reply);
      bytes += encoded;
    }
    Log single_bytes;
    for (std::size_t split = 0; split < bytes.size(); ++split) {
      ASSERT_EQ(parse({bytes.substr(0, split), bytes.substr(split)}), expected)
          << round << ' ' << split;
      single_bytes.push_back(bytes.substr(split, 1));
    }
    ASSERT_EQ(parse(single_bytes), expected) << round;
  }
}

TEST(Wire, AMalformedReplyThrows) {
  for (const char* bytes :
       {"INSERTED\r\n", "INSERTED -1\r\n", "INSERTED 1 2\r\n", "DELETED 1\r\n", "USING\r\n", "\r\n",
        "INSERTED 18446744073709551616\r\n", "OK 2\r\nabc\r\n", "FOUND 1\r\n",
        "OK 18446744073709551615\r\n", "OK 1073741825\r\n"}) {
    EXPECT_THROW(parse({bytes}), std::system_error) << bytes;
  }
}

TEST(Wire, AWordIsReadInTheLightOfItsCommand) {
  EXPECT_TRUE(wire::interpret(wire::bury, {"BURIED"}));
  EXPECT_EQ(wire::interpret(wire::release, {"BURIED"}).error().code(), beanstalk::Error::Suspended);
  EXPECT_THROW(wire::interpret(wire::touch, {"BURIED"}), std::system_error);
  EXPECT_EQ(wire::interpret(wire::reserve_job, {"UNKNOWN_COMMAND"}).error().code(),
            beanstalk::Error::Unsupported);
}

TEST(Wire, AnErrorCodeHasItsOwnCategoryAndAlwaysAMessage) {
  const std::error_code code = beanstalk::Error::NotFound;
  EXPECT_STREQ(code.category().name(), "beanstalk");
  EXPECT_EQ(code.category().message(999), "unknown error");
}

TEST(Wire, StatsStayTextQuotedOrNot) {
  EXPECT_THAT(
      wire::parse_stats("---\nname: \"0.5\"\nos: #1 SMP: 00:00\ntime-left: -2\ntube: null\n"),
      ElementsAre(Pair("name", "0.5"), Pair("os", "#1 SMP: 00:00"), Pair("time-left", "-2"),
                  Pair("tube", "null")));
  EXPECT_THAT(wire::parse_list("---\n- 007\n- true\n"), ElementsAre("007", "true"));
}

}  // namespace
