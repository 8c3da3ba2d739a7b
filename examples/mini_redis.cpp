// A Redis that the real redis-cli can talk to: PING, SET, GET, DEL and EXPIRE. Each client has a
// coroutine, which asks for a line or for so many bytes, however the network has cut them up.
// Usage: mini_redis [PORT]. Ctrl-C ends it.

#include <iostream>
#include <iterator>
#include <sstream>
#include <unordered_map>

#include <eventloop/coroutines/coroutines.hpp>

#include "port.hpp"
#include "run_server.hpp"

using namespace eventloop;
using Words = std::vector<std::string>;

// ---- Requests. "GET name" comes as "*2\r\n$3\r\nGET\r\n$4\r\nname\r\n": two words, with lengths.

std::size_t length_in(const std::optional<std::string>& line, char mark, std::size_t limit) {
  const bool has_mark = line && line->starts_with(mark);
  const auto length = number_in<std::size_t>(has_mark ? std::string_view{*line}.substr(1) : "");
  if (!length) throw std::invalid_argument(std::string{"expected "} + mark + " and a length");
  if (*length > limit) throw std::invalid_argument("over the limit of 65536 words or 64 MiB");
  return *length;
}

// The short form, for a person to type: "GET name\r\n".
Words typed_words(const std::string& line) {
  std::istringstream typed{line};
  return {std::istream_iterator<std::string>{typed}, {}};
}

Task<Words> read_request(Connection& client) {
  const std::optional<std::string> first = co_await client.read_line(65536);
  if (first && !first->starts_with('*')) co_return typed_words(*first);
  const std::size_t count = length_in(first, '*', 65536);
  std::size_t room = std::size_t{64} << 20U;
  Words words;
  words.reserve(3);
  while (words.size() < count) {
    const std::size_t size = length_in(co_await client.read_line(32), '$', room);
    room -= size;
    std::string& word = words.emplace_back(co_await client.read_exactly(size + 2));  // Any bytes.
    if (!word.ends_with("\r\n")) throw std::invalid_argument("a word is not as long as it says");
    word.erase(size);
  }
  co_return words;
}

// ---- Answers. Each begins with + for a status, - for an error, : for a number or $ for a length.

std::unordered_map<std::string, std::string> values;
std::unordered_map<std::string, std::shared_ptr<TimerEvent>> expiries;

void cancel_expiry(const std::string& key) {
  if (const auto expiry = expiries.extract(key)) expiry.mapped()->cancel();
}

std::size_t forget(const std::string& key) {
  cancel_expiry(key);
  return values.erase(key);
}

// The timer frees the key even if nobody asks for it again.
std::string expire(const std::string& key, std::optional<std::int64_t> seconds) {
  if (!seconds) return "-ERR the seconds are not a whole number\r\n";
  if (!values.contains(key)) return ":0\r\n";
  cancel_expiry(key);
  if (*seconds <= 0) {
    forget(key);
  } else {
    expiries[key] = add<TimerEvent>(std::chrono::seconds{*seconds}, [key] { forget(key); });
  }
  return ":1\r\n";
}

std::string with_length(const std::string& bytes) {
  std::string answer = '$' + std::to_string(bytes.size()) + "\r\n";
  answer.reserve(answer.size() + bytes.size() + 2);  // Or the last two bytes would copy it again.
  return std::move(answer) + bytes + "\r\n";
}

std::string answer_to(Words& words) {
  for (char& letter : words[0]) letter = static_cast<char>(std::toupper(letter & 0xFF));
  const std::string_view command = words[0];
  if (command == "PING" && words.size() == 1) return "+PONG\r\n";
  if (command == "PING" && words.size() == 2) return with_length(words[1]);
  if (command == "SET" && words.size() == 3) {
    cancel_expiry(words[1]);
    values[std::move(words[1])].swap(words[2]);  // With =, a short value keeps a long one's memory.
    return "+OK\r\n";
  }
  if (command == "GET" && words.size() == 2) {
    const auto found = values.find(words[1]);
    return found == values.end() ? "$-1\r\n" : with_length(found->second);
  }
  if (command == "DEL" && words.size() >= 2) {
    std::size_t count = 0;
    for (std::size_t i = 1; i < words.size(); ++i) count += forget(words[i]);
    return ':' + std::to_string(count) + "\r\n";
  }
  if (command == "EXPIRE" && words.size() == 3) {
    return expire(words[1], number_in<std::int64_t>(words[2]));
  }
  return "-ERR unknown command, or wrong number of arguments: there are PING [text], "
         "SET key value, GET key, DEL key... and EXPIRE key seconds\r\n";
}

// ---- A client. One that does not read its answers holds up our write(), and so is not read from.

Task<> serve(Connection& client) {
  std::string complaint;
  try {
    while (co_await client.has_more()) {
      Words words = co_await read_request(client);
      if (words.empty()) continue;
      co_await client.write(answer_to(words));
    }
    co_return;
  } catch (const std::invalid_argument& error) {
    complaint = error.what();  // C++ allows no co_await in a catch.
  }
  co_await client.write("-ERR Protocol error: " + complaint + "\r\n");
}

int main(int argc, char** argv) try {
  EventLoop loop;
  const auto server = loop.add<ServerEvent>(Address{.port = port_from(argc, argv)}, serve);
  return run_server(loop, *server, "try: redis-cli -p ");
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
