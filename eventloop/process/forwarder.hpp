// Passes workers' lines on to our own stdout and stderr, whole and in order, without waiting for
// whoever reads those: a pager that nobody scrolls must not stop the restarts.
//
//   forwarder.begin_run("web", process);  // From now on: [web] listening
//   forwarder.flush();                    // In each tick.
//   return forwarder.when_writable();
#pragma once

#include <unistd.h>

#include <map>
#include <set>

#include "eventloop/process/outlet.hpp"
#include "eventloop/process/process_event.hpp"
#include "eventloop/process/worker_lines.hpp"

namespace eventloop::detail {

class Forwarder {
 public:
  using LineCallback = std::function<void(const std::string& name, Stream, std::string_view line)>;

  explicit Forwarder(Event& supervisor) : supervisor_(supervisor) {}  // Woken for each flush().

  // Early, while there are descriptors to be had. A callback takes the place of stdout and stderr.
  void open(LineCallback on_line);

  void begin_run(const std::string& name, const std::shared_ptr<ProcessEvent>& process);
  void end_run(const std::string& name);
  void say(std::string_view name, std::string_view text);  // One line on stderr.

  void flush();
  Next when_writable() { return out_.when_writable() | err_.when_writable(); }
  bool empty() const { return unsent() == 0; }
  bool is_far_behind() const { return unsent() > far_behind; }
  bool reader_has_gone() const { return out_.reader_has_gone() || err_.reader_has_gone(); }

  // When the workers have ended: done once all is written. A slow reader loses nothing. But after
  // the time given to end_by(), one that takes nothing for a second is given up.
  Next finish(TimePoint now);
  void end_by(TimePoint time);
  void lose_patience() { unsent_at_last_look_ = 0; }  // Not even that second.
  std::optional<std::system_error> loss() const;

  // For cleanup(). This one sleeps while a reader is behind, but only for a second.
  void close() noexcept;

 private:
  static constexpr std::size_t far_behind = std::size_t{16} << 20U;

  void hear(const std::string& name, Stream stream, std::string_view bytes);
  void write(Stream stream, std::string_view lines);
  void give_up();
  Outlet& outlet_for(Stream stream);
  std::size_t unsent() const { return out_.unsent() + err_.unsent(); }

  Event& supervisor_;
  LineCallback on_line_;
  std::map<std::pair<std::string, Stream>, WorkerLines> unfinished_;
  Outlet out_{STDOUT_FILENO, "stdout"};
  Outlet err_{STDERR_FILENO, "stderr"};

  // A worker's stream is paused while its reader is this far behind.
  std::size_t limit_ = std::size_t{1} << 20U;
  std::map<Stream, std::set<std::shared_ptr<ProcessEvent>>> paused_;

  TimePoint next_look_ = never;
  std::size_t unsent_at_last_look_ = SIZE_MAX;
  pid_t process_ = ::getpid();
};

}  // namespace eventloop::detail
