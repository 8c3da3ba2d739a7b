#include "eventloop/system/writer.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <climits>
#include <optional>

#include "eventloop/support/callback.hpp"
#include "eventloop/system/file_id.hpp"
#include "eventloop/system/signal_mask.hpp"

namespace eventloop::detail {
namespace {

constexpr std::size_t block_size = std::size_t{1} << 20U;

// Opening a terminal's name again can give another one: /dev/ptmx makes a new one each time.
bool is_same_terminal(const Fd& one, const Fd& other) {
  unsigned first = 0;
  unsigned second = 0;
  return ::ioctl(one.get(), TIOCGDEV, &first) == 0 &&
         ::ioctl(other.get(), TIOCGDEV, &second) == 0 && first == second;
}

// All that "writable" promises of a terminal: room for a short run of plain text, or for one
// control character, which it may turn into several.
std::string_view what_a_terminal_takes(std::string_view bytes) {
  const std::size_t most = std::min<std::size_t>(bytes.size(), 128);
  std::size_t size = 0;
  while (size < most && static_cast<unsigned char>(bytes[size]) >= ' ') ++size;
  return bytes.substr(0, std::max<std::size_t>(size, 1));
}

// For a descriptor without O_NONBLOCK. This waits only if another program takes the room in
// between.
ssize_t write_if_there_is_room(int descriptor, std::string_view chunk) {
  pollfd writable{descriptor, POLLOUT, 0};
  if (::poll(&writable, 1, 0) > 0) return ::write(descriptor, chunk.data(), chunk.size());
  errno = EAGAIN;
  return -1;
}

}  // namespace

// O_NONBLOCK belongs to the open file, which a dup() shares with the shell and the next program.
// So a pipe or a terminal is opened again, which gives us flags of our own. A socket needs none,
// and a disk file must not be: it would lose its place.
Writer::Writer(Fd fd, std::string name, Sharing sharing)
    : fd_(std::move(fd)), name_(std::move(name)), sharing_(sharing) {
  struct stat status {};
  ::fstat(fd_.get(), &status);  // If this fails, so will the first write, which reports it.
  if (S_ISSOCK(status.st_mode)) kind_ = Kind::Socket;
  if (S_ISFIFO(status.st_mode)) kind_ = Kind::Pipe;
  if (S_ISCHR(status.st_mode) && ::isatty(fd_.get()) == 1) kind_ = Kind::Terminal;
  if (kind_ == Kind::Socket || kind_ == Kind::File || sharing == Sharing::None) return;
  // It fails with no /proc, for another user's, and for the master end of a pseudo-terminal. But no
  // shell shares a master, so if that has the flag, it will keep it.
  if (reopen()) return;
  unsigned pty_number = 0;
  const bool is_master = ::ioctl(fd_.get(), TIOCGPTN, &pty_number) == 0;
  would_wait_ = !is_master || (::fcntl(fd_.get(), F_GETFL) & O_NONBLOCK) == 0;
}

bool Writer::reopen() {
  const std::string path = "/proc/self/fd/" + std::to_string(fd_.get());
  const int access = ::fcntl(fd_.get(), F_GETFL) & O_ACCMODE;
  if (access == O_RDONLY) return false;  // A FIFO opened again would not hear of its end.
  const int flags = access | O_NONBLOCK | O_NOCTTY | O_CLOEXEC;
  Fd again = above_stdio(Fd{::open(path.c_str(), flags), fd_.name()});
  if (!again.is_open() || (kind_ == Kind::Terminal && !is_same_terminal(fd_, again))) return false;
  ::fcntl(again.get(), F_SETFD, ::fcntl(fd_.get(), F_GETFD));  // Close-on-exec only if it was.
  fd_ = std::move(again);
  return true;
}

void Writer::write(std::string_view bytes) {
  if (bytes.empty()) return;
  if (blocks_.empty() || blocks_.back().size() + bytes.size() > block_size) blocks_.emplace_back();
  blocks_.back() += bytes;
  has_had_backlog_ = has_written_ = true;
  unsent_ += bytes.size();
}

void Writer::adopt(std::string bytes) {
  if (bytes.size() < 16'384) return write(bytes);  // Together, small ones go out in one call.
  has_had_backlog_ = has_written_ = true;
  unsent_ += bytes.size();
  blocks_.push_back(std::move(bytes));
}

Result<void> Writer::has_room_for(std::size_t size) const {
  if (unsent_ + size <= max_collected) return {};
  return too_much_to_collect("write " + name_, "watch unsent(), and write more from on_drain()");
}

Result<void> Writer::flush() {
  if (blocks_.empty()) return {};
  // Writing to a pipe that nobody reads raises SIGPIPE, which would kill us. Ignoring the signal
  // would change it for the whole program, so it is held back instead, and then dropped.
  std::optional<SignalsBlocked> sigpipe;
  if (kind_ == Kind::Pipe) sigpipe.emplace(SIGPIPE);

  // Each call counts as 4 KiB at least, so that many tiny ones cannot hold the loop either.
  for (std::size_t work = 0; !blocks_.empty() && work < block_size;) {
    const std::string_view chunk = next_chunk();
    const ssize_t count = send(chunk);
    if (count < 0 && (errno == EAGAIN || errno == EINTR)) break;
    if (count < 0) {
      const std::system_error error = errno_error("write", name_);
      if (sigpipe && error.code() == std::errc::broken_pipe) sigpipe->discard_one();
      return error;
    }
    forget(static_cast<std::size_t>(count));
    if (count < std::ssize(chunk) && kind_ != Kind::File) break;  // It is full.
    work += std::max<std::size_t>(chunk.size(), PIPE_BUF);
  }
  return {};
}

// A pipe takes up to PIPE_BUF bytes whole or not at all, and never mixes them with another
// writer's. So a chunk that cannot hold everything ends with a line.
std::string_view Writer::next_chunk() const {
  const std::string_view rest = std::string_view{blocks_.front()}.substr(sent_of_first_);
  if (kind_ == Kind::Terminal && would_wait_) return what_a_terminal_takes(rest);
  if (sharing_ == Sharing::None || kind_ == Kind::Socket) return rest.substr(0, block_size);
  const std::string_view chunk = rest.substr(0, kind_ == Kind::Pipe ? PIPE_BUF : block_size);
  if (chunk.size() == rest.size()) return chunk;
  const std::size_t last_newline = chunk.rfind('\n');
  return last_newline == std::string_view::npos ? chunk : chunk.substr(0, last_newline + 1);
}

ssize_t Writer::send(std::string_view chunk) const {
  if (would_wait_) return write_if_there_is_room(fd_.get(), chunk);
  if (kind_ != Kind::Socket) return ::write(fd_.get(), chunk.data(), chunk.size());
  return ::send(fd_.get(), chunk.data(), chunk.size(), MSG_DONTWAIT | MSG_NOSIGNAL);
}

void Writer::forget(std::size_t sent) {
  unsent_ -= sent;
  sent_of_first_ += sent;
  if (sent_of_first_ < blocks_.front().size()) return;
  blocks_.pop_front();
  sent_of_first_ = 0;
}

std::size_t Writer::discard() {
  blocks_.clear();
  has_had_backlog_ = false;
  sent_of_first_ = 0;
  return std::exchange(unsent_, 0);
}

void Writer::call_if_drained(std::function<void()>& on_drain) {
  if (unsent_ > 0 || !has_had_backlog_) return;
  has_had_backlog_ = false;
  call_replaceable(on_drain);
}

Next Writer::when_writable() {
  return unsent_ > 0 && fd_.is_open() ? Next::when_writable(fd_) : Next::when_woken();
}

Result<Chunk> Writer::read_chunk() {
  if (kind_ == Kind::Socket) return detail::read_chunk(fd_, Reading::Socket, name_);
  const Reading how = kind_ == Kind::Terminal ? Reading::Terminal : Reading::AskFirst;
  return detail::read_chunk(fd_, how, name_);
}

bool Writer::is_our_own_socket() const {
  if (kind_ != Kind::Socket) return false;
  const FileId socket = FileId::of(fd_.get());
  return socket != FileId::of(STDIN_FILENO) && socket != FileId::of(STDOUT_FILENO) &&
         socket != FileId::of(STDERR_FILENO);
}

// If the connection is broken, the next read says so.
void Writer::send_fin() { ::shutdown(fd_.get(), SHUT_WR); }

bool Writer::end_output() {
  if (is_our_own_socket()) send_fin();
  return (::fcntl(fd_.get(), F_GETFL) & O_ACCMODE) != O_WRONLY;
}

}  // namespace eventloop::detail
