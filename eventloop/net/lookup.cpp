#include "eventloop/net/lookup.hpp"

#include <netdb.h>
#include <unistd.h>

#include <array>
#include <cstdio>
#include <iterator>
#include <sstream>

#include "eventloop/core/event_loop.hpp"

namespace eventloop::detail {
namespace {

class LookupCategory : public std::error_category {
  const char* name() const noexcept override { return "lookup"; }
  std::string message(int /*code*/) const override { return "the host cannot be found"; }
};

void print_addresses_of(const std::string& host) {
  // A Fork keeps our descriptors' numbers taken, and near the limit the resolver would have none.
  ::close(STDIN_FILENO);
  ::close(STDERR_FILENO);
  addrinfo hints{};
  hints.ai_socktype = SOCK_STREAM;
  addrinfo* found = nullptr;
  const int error = ::getaddrinfo(host.c_str(), nullptr, &hints, &found);
  if (error != 0) throw std::runtime_error(::gai_strerror(error));
  for (const addrinfo* each = found; each != nullptr; each = each->ai_next) {
    std::array<char, NI_MAXHOST> text{};
    ::getnameinfo(each->ai_addr, each->ai_addrlen, text.data(), text.size(), nullptr, 0,
                  NI_NUMERICHOST);
    ::dprintf(STDOUT_FILENO, "%s\n", text.data());  // The program may have redirected std::cout.
  }
  ::freeaddrinfo(found);
}

}  // namespace

std::shared_ptr<Lookup> Lookup::of(const std::string& name, EventLoop& loop,
                                   const std::shared_ptr<Event>& asker) {
  thread_local std::vector<std::weak_ptr<Lookup>> under_way;
  std::erase_if(under_way, [](const auto& each) { return each.expired() || each.lock()->hosts_; });
  std::shared_ptr<Lookup> lookup;
  int in_this_loop = 0;  // Those of an outer loop are frozen.
  for (const std::weak_ptr<Lookup>& each : under_way) {
    if (each.lock()->loop_ != &loop) continue;
    ++in_this_loop;
    if (each.lock()->name_ == name) lookup = each.lock();
  }
  if (!lookup && in_this_loop >= 16) return nullptr;
  if (!lookup) under_way.push_back(lookup = std::make_shared<Lookup>(name, loop));
  lookup->askers_.push_back(asker);
  return lookup;
}

Lookup::Lookup(const std::string& name, EventLoop& loop) : name_(name), loop_(&loop) {
  child_ = loop.add<ProcessEvent>(Fork{[name] { print_addresses_of(name); }},
                                  [this](const Result<ProcessOutput>& end) { note_answer(end); });
  child_->keep_loop_alive(false);
}

void Lookup::note_answer(const Result<ProcessOutput>& answer) {
  if (!answer) {
    hosts_ = in_context("look up " + name_, answer.error());
  } else if (const ExitStatus& status = answer.value().status; !status.ok()) {
    const std::string why = status.code == 1 ? status.exception_text : to_string(status);
    hosts_ = std::system_error(unknown_host(), "look up " + name_ + " (" + why + ')');
  } else {
    std::istringstream lines{answer.value().out};
    hosts_ = std::vector<std::string>{std::istream_iterator<std::string>{lines}, {}};
  }
  for (const std::weak_ptr<Event>& asker : askers_) {
    if (!asker.expired()) asker.lock()->wake();
  }
}

std::error_code Lookup::unknown_host() {
  static const LookupCategory category;
  return {1, category};
}

}  // namespace eventloop::detail
