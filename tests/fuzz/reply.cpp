// For `make fuzz`. Whatever a server sends, the parser either refuses it with BadReply or reads it,
// and does the same whether the bytes come at once or a few at a time.

#include <cstdlib>

#include "eventloop/beanstalk/wire.hpp"

namespace {

namespace wire = eventloop::beanstalk::wire;

template <class Action>
bool is_accepted(const Action& action) {
  try {
    action();
    return true;
  } catch (const std::system_error& error) {
    if (error.code() != eventloop::beanstalk::Error::BadReply) std::abort();
    return false;
  }
}

std::pair<std::vector<wire::Reply>, bool> parse(std::string_view bytes, std::size_t piece_size) {
  std::vector<wire::Reply> replies;
  std::string input;
  const bool accepted = is_accepted([&] {
    for (std::size_t at = 0; at < bytes.size(); at += piece_size) {
      std::string_view rest = input += bytes.substr(at, piece_size);
      while (const auto reply = wire::take_reply(rest)) replies.push_back(*reply);
      input.erase(0, input.size() - rest.size());
    }
  });
  return {replies, accepted};
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  const std::string_view bytes{data, size};
  const auto at_once = parse(bytes, size);
  if (at_once != parse(bytes, 1 + size % 7)) std::abort();
  for (const wire::Reply& reply : at_once.first) {
    for (const wire::Verb& verb : {wire::put, wire::reserve, wire::reserve_job, wire::ignore}) {
      is_accepted([&] { wire::interpret(verb, reply); });
    }
  }
  is_accepted([&] { wire::parse_list(bytes); });
  is_accepted([&] { wire::parse_stats(bytes); });
  return 0;
}
