// The one place where the library writes without waiting. What the other side has no room for is
// kept, and goes out when it has.
//
//   Writer out{Fd{::dup(STDOUT_FILENO)}, "stdout"};
//   out.write("hello\n");
//   if (const Result<void> sent = out.flush(); !sent) report(sent.error());
//   return out.when_writable();  // From a tick(), which then calls flush() again.
#pragma once

#include <functional>
#include <list>
#include <string>
#include <string_view>

#include "eventloop/core/next.hpp"
#include "eventloop/support/result.hpp"
#include "eventloop/system/chunk.hpp"

namespace eventloop::detail {

// Whether other programs may write to the same pipe or terminal.
enum class Sharing {
  Maybe,  // Its flags are left alone, and a line of up to 4 KiB is not mixed with theirs.
  None,   // We made it, and have set O_NONBLOCK on it.
};

class Writer {
 public:
  Writer() = default;
  Writer(Fd fd, std::string name, Sharing sharing = Sharing::Maybe);

  // These two only queue. The second saves a copy, if it is large.
  void write(std::string_view bytes);
  void adopt(std::string bytes);

  // An error, if this many more bytes would take the backlog over the limit of 1 GiB.
  Result<void> has_room_for(std::size_t size) const;

  // Sends what fits now, up to about 1 MiB, and never raises SIGPIPE. An error reads
  // "write <name>: <cause>", and leaves the rest queued. The destructor sends nothing, so
  // the copy in a forked child is harmless.
  Result<void> flush();

  std::size_t unsent() const { return unsent_; }
  bool has_written() const { return has_written_; }
  std::size_t discard();  // Drops the backlog, and says how much that was.
  Next when_writable();   // With nothing to send, when_woken().

  // Calls it once for each time that the backlog has all gone.
  void call_if_drained(std::function<void()>& on_drain);

  Fd& fd() { return fd_; }     // To close or wait on. Its number may differ from the one given.
  Result<Chunk> read_chunk();  // For a descriptor that goes both ways.

  // A socket has two halves, and a FIN ends ours. But under systemd stdout is a socket, and to end
  // a dup() of that would silence the whole program.
  bool is_our_own_socket() const;
  void send_fin();
  bool end_output();  // By a FIN if it can. False if the descriptor is of no more use.
  bool is_socket() const { return kind_ == Kind::Socket; }

 private:
  enum class Kind { Socket, File, Pipe, Terminal };

  bool reopen();
  std::string_view next_chunk() const;
  ssize_t send(std::string_view chunk) const;
  void forget(std::size_t sent);

  Fd fd_;
  std::string name_;
  Kind kind_ = Kind::File;
  Sharing sharing_ = Sharing::Maybe;
  bool would_wait_ = false;       // A pipe or terminal whose flags we could not make our own.
  bool has_had_backlog_ = false;  // Since on_drain was last due.
  bool has_written_ = false;

  // One string would have to be copied whole as it grew, and would keep its memory afterwards.
  std::list<std::string> blocks_;
  std::size_t sent_of_first_ = 0;
  std::size_t unsent_ = 0;
};

}  // namespace eventloop::detail
