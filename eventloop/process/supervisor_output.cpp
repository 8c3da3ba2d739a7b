// The part of SupervisorEvent that deals with what workers print. The state machine is in
// supervisor_event.cpp.

#include "eventloop/process/supervisor_event.hpp"
#include "eventloop/support/errors.hpp"
#include "eventloop/support/text.hpp"

namespace eventloop {

void SupervisorEvent::listen_to(Worker& worker) {
  if (options_.output == Output::Forward) {
    worker.process->on_line([this, &worker](Stream stream, std::string_view line) {
      wake();
      if (!options_.on_line) return forwarder_.add(stream, worker.name, line);
      lines_.emplace_back(&worker, stream, line);  // User code runs in our turn: see note_exit().
    });
    return;
  }
  worker.process->on_bytes([this, &worker](Stream stream, std::string_view bytes) {
    if (kept_size_ + bytes.size() > detail::max_collected) {
      return fail(detail::too_much_to_collect("unread output of worker " + worker.name,
                                              "read() it as it comes, or use Output::Forward"));
    }
    worker.kept[stream].append(bytes);
    kept_size_ += bytes.size();
  });
}

void SupervisorEvent::deliver_lines() {
  for (const auto& [worker, stream, line] : std::exchange(lines_, {})) {
    if (active()) options_.on_line(worker->name, stream, line);
  }
}

void SupervisorEvent::announce(const WorkerExit& exit) {
  if (!options_.announce || options_.output != Output::Forward) return;
  if (!detail::is_news(exit, stopping_)) return;
  forwarder_.add(Stream::Err, exit.name, detail::escaped(to_string(exit)));
}

std::string SupervisorEvent::take_lines(Stream stream) {
  require_kept_output();
  std::string text;
  for (Worker& worker : workers_) {
    detail::KeptOutput& kept = worker.kept[stream];
    kept_size_ -= kept.size();
    text += kept.take_lines(worker.name);
    kept_size_ += kept.size();
  }
  return text;
}

std::string SupervisorEvent::take_bytes(const std::string& name, Stream stream) {
  require_kept_output();
  for (Worker& worker : workers_) {
    if (worker.name != name) continue;
    kept_size_ -= worker.kept[stream].size();
    return worker.kept[stream].take_bytes();
  }
  throw std::invalid_argument("no worker is named " + name + ": use a name from the options");
}

void SupervisorEvent::require_kept_output() const {
  if (options_.output == Output::Keep) return;
  throw std::logic_error("output is being forwarded: to read it, set .output = Output::Keep");
}

}  // namespace eventloop
