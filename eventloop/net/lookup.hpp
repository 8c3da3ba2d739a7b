// Finds the addresses of a host's name. getaddrinfo() can wait for seconds and has no form that
// does not, so it runs in a Fork. That is dear, so those who ask for one name at one time share it.
//
//   lookup = Lookup::of("example.org", loop(), shared_from_this());  // It will wake() us.
//   if (!lookup->hosts()) return Next::when_woken();
//   for (const std::string& numeric : lookup->hosts()->value()) ...
#pragma once

#include <optional>
#include <vector>

#include "eventloop/process/process_event.hpp"

namespace eventloop::detail {

class Lookup {
 public:
  using Hosts = Result<std::vector<std::string>>;

  // Null while 16 other names are being looked up: more could use up our descriptors.
  static std::shared_ptr<Lookup> of(const std::string& name, EventLoop& loop,
                                    const std::shared_ptr<Event>& asker);
  static std::error_code unknown_host();

  Lookup(const std::string& name, EventLoop& loop);
  Lookup(const Lookup&) = delete;
  Lookup& operator=(const Lookup&) = delete;
  ~Lookup() { child_->cancel(); }

  const std::optional<Hosts>& hosts() const { return hosts_; }  // Empty until it is known.

 private:
  void note_answer(const Result<ProcessOutput>& answer);

  std::string name_;
  const EventLoop* loop_;
  std::shared_ptr<ProcessEvent> child_;
  std::vector<std::weak_ptr<Event>> askers_;
  std::optional<Hosts> hosts_;
};

}  // namespace eventloop::detail
