// A stream that a coroutine pulls from. A StreamEvent calls you with whatever has come; here you
// ask for what you need next, so a protocol reads from top to bottom. Errors are exceptions.
//
//   const std::optional<std::string> length = co_await client.read_line();
//   const std::string body = co_await client.read_exactly(std::stoul(length.value()));
//   co_await client.write("thanks\n");
//
// One task may read while another writes. A read that is cancelled takes no bytes with it.
#pragma once

#include <memory>
#include <string>

#include "eventloop/coroutines/task.hpp"

namespace eventloop {
namespace detail {
struct ConnectionState;
}

class Connection {
 public:
  explicit Connection(Fd fd);  // A socket, either end of a pipe, a terminal or a file.
  Connection(Connection&& other) noexcept = default;
  Connection& operator=(Connection other) noexcept;
  ~Connection();  // What was written is still sent, unless its coroutine is being cancelled.

  // Empty at the end. A line that is longer than the limit, which is 64 MiB at most, throws.
  Task<std::optional<std::string>> read_line(std::size_t limit = detail::max_line);
  Task<std::string> read_exactly(std::size_t size);  // Throws if the end comes first. Up to 1 GiB.
  Task<std::string> read_some();                     // Whatever there is, and "" at the end.

  // Waits for the next request. False at the end, or at a wind-down with no input waiting.
  Task<bool> has_more();

  // Waits only while over 256 KiB is unsent. What one pass writes goes out together.
  Task<> write(std::string bytes);
  Task<> write(std::string_view bytes) { return write(std::string{bytes}); }
  Task<> write(const char* text) { return write(std::string{text}); }

  // For a broadcast, which must not wait for anyone. False, with nothing written, if this
  // connection has closed or failed, or has 256 KiB unsent.
  bool try_write(std::string_view bytes);

  // Both wait until all is sent.
  Task<> close_output();  // Ends our half. Input goes on.
  Task<> close();
  void abort();  // Closes at once, and drops what is unsent. A TCP peer gets a reset.

  detail::ConnectionState& state_for_server() { return *state(); }  // For the library.

 private:
  std::shared_ptr<detail::ConnectionState> state() const;

  // Shared with its Sender and its tasks, any of which may outlast this object.
  std::shared_ptr<detail::ConnectionState> state_;
};

}  // namespace eventloop
