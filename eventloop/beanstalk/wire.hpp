// The beanstalkd protocol as pure functions: commands to bytes, and bytes to replies. No I/O.
//
//   wire::command(wire::use, {wire::name("mail")}).bytes  // "use mail\r\n"
//   std::string_view input = "USING mail\r\nINSER";
//   wire::take_reply(input)                               // {"USING", 0, "mail"}, leaving "INSER"
//   wire::take_reply(input)                               // Nothing, until more has arrived.
#pragma once

#include <string_view>
#include <vector>

#include "eventloop/beanstalk/error.hpp"
#include "eventloop/beanstalk/types.hpp"

namespace eventloop::beanstalk::wire {

// One word can mean different things (BURIED has three meanings), so each verb has its own list.
struct Verb {
  std::string_view name;
  std::string_view success;
  std::string_view refusals{};
};

inline constexpr Verb put{"put", "INSERTED", "BURIED JOB_TOO_BIG DRAINING"};
inline constexpr Verb use{"use", "USING"};
inline constexpr Verb watch{"watch", "WATCHING"};
inline constexpr Verb ignore{"ignore", "WATCHING", "NOT_IGNORED"};
inline constexpr Verb reserve{"reserve-with-timeout", "RESERVED", "TIMED_OUT DEADLINE_SOON"};
inline constexpr Verb delete_job{"delete", "DELETED", "NOT_FOUND"};
inline constexpr Verb touch{"touch", "TOUCHED", "NOT_FOUND"};
inline constexpr Verb release{"release", "RELEASED", "NOT_FOUND BURIED"};
inline constexpr Verb bury{"bury", "BURIED", "NOT_FOUND"};
inline constexpr Verb kick_job{"kick-job", "KICKED", "NOT_FOUND"};
inline constexpr Verb pause_tube{"pause-tube", "PAUSED", "NOT_FOUND"};
inline constexpr Verb peek{"peek", "FOUND", "NOT_FOUND"};
inline constexpr Verb peek_ready{"peek-ready", "FOUND", "NOT_FOUND"};
inline constexpr Verb peek_delayed{"peek-delayed", "FOUND", "NOT_FOUND"};
inline constexpr Verb peek_buried{"peek-buried", "FOUND", "NOT_FOUND"};
inline constexpr Verb list_tube_used{"list-tube-used", "USING"};
inline constexpr Verb list_tubes_watched{"list-tubes-watched", "OK"};
inline constexpr Verb list_tubes{"list-tubes", "OK"};
inline constexpr Verb stats_job{"stats-job", "OK", "NOT_FOUND"};
inline constexpr Verb stats_tube{"stats-tube", "OK", "NOT_FOUND"};
inline constexpr Verb stats{"stats", "OK"};
inline constexpr Verb quit{"quit", ""};  // The server just closes the connection.

// Before 1.12 a server takes this for a "reserve" with rubbish after it, and says BAD_FORMAT.
inline constexpr Verb reserve_job{"reserve-job", "RESERVED",
                                  "NOT_FOUND UNKNOWN_COMMAND BAD_FORMAT"};

// Arguments. These throw std::invalid_argument for what the server would refuse: after a bad "put"
// line it runs the body as commands, and a CRLF in a name would start a second command.
std::string name(std::string_view queue);
std::string number(std::string_view meaning, std::int64_t value);
std::string seconds(std::string_view meaning, Duration duration);  // Rounded up.

struct Command {
  const Verb* verb;
  std::string bytes;
};

Command command(const Verb& verb, std::initializer_list<std::string> arguments = {},
                std::optional<std::string_view> body = std::nullopt);

struct Reply {
  std::string word{};
  std::uint64_t number = 0;  // A job's id, or a count.
  std::string text{};        // A body, or a queue's name.

  bool operator==(const Reply&) const = default;
};

// From here on, whatever breaks the protocol throws std::system_error with Error::BadReply.

// Takes one whole reply off the front of `input`, if there is one.
std::optional<Reply> take_reply(std::string_view& input);

// The reply if it is this verb's success, or the error that it stands for.
Result<Reply> interpret(const Verb& verb, Reply reply);

// The text of an OK reply. It looks like YAML, but a YAML parser would make 7 of a queue named 007.
std::vector<std::string> parse_list(std::string_view text);
Stats parse_stats(std::string_view text);
std::uint64_t parse_number(std::string_view digits, std::string_view found_in);

}  // namespace eventloop::beanstalk::wire
