#include "eventloop/events/detail/file_reader.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

#include <charconv>

namespace eventloop::detail {
namespace {

using namespace std::chrono_literals;

// Nothing announces that a disk has delivered, so we ask again on a timer. Nor is it promised that
// asking makes the kernel fetch anything, so in the end we accept one read that waits.
constexpr Duration disk_retry_delay = 250us;
constexpr int max_disk_retries = 4000;

std::optional<int> descriptor_named_by(std::string_view path) {
  if (path == "/dev/stdin") return STDIN_FILENO;
  for (const std::string_view folder : {"/dev/fd/", "/proc/self/fd/"}) {
    if (!path.starts_with(folder)) continue;
    int number = 0;
    const auto [end, error] = std::from_chars(path.data() + folder.size(), path.end(), number);
    if (error == std::errc{} && end == path.end()) return number;
  }
  return std::nullopt;
}

Fd open_for_reading(const std::string& path) {
  if (path.find('\0') != std::string::npos) {  // open() would stop there, at some other file.
    throw std::system_error(EINVAL, std::generic_category(), "open a path with a NUL byte in it");
  }
  // Opening /dev/stdin afresh would rewind a file and fail on a socket, so share the descriptor.
  // Its flags are shared too, with the shell and the next program: never set O_NONBLOCK on it.
  const std::optional<int> inherited = descriptor_named_by(path);
  if (inherited) return own(::fcntl(*inherited, F_DUPFD_CLOEXEC, 0), "open", path);
  // Without O_NONBLOCK, opening a FIFO waits for its writer.
  return own(::open(path.c_str(), O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC), "open", path);
}

}  // namespace

FileReader::FileReader(const std::string& path, const std::function<void()>& give_back_if_cancelled)
    : path_(path), fd_(open_for_reading(path)) {
  if (descriptor_named_by(path) == STDIN_FILENO) stdin_.emplace(give_back_if_cancelled);
  struct stat status {};
  if (::fstat(fd_.get(), &status) != 0) throw errno_error("fstat", path_);
  if (S_ISREG(status.st_mode) || S_ISBLK(status.st_mode)) kind_ = Kind::Disk;
  if (S_ISREG(status.st_mode)) expected_size_ = static_cast<std::size_t>(status.st_size);
}

std::string_view FileReader::read(Buffer& buffer) {
  if (stdin_) given_back_ = stdin_->take_given_back();
  if (!given_back_.empty()) return given_back_;
  const ssize_t count = kind_ == Kind::Disk ? read_from_disk(buffer) : read_from_stream(buffer);
  if (count < 0 && errno != EAGAIN && errno != EINTR) throw errno_error("read", path_);
  at_end_ = count == 0;
  times_not_cached_ = count < 0 && kind_ == Kind::Disk ? times_not_cached_ + 1 : 0;
  const std::string_view piece{buffer.data(), count > 0 ? static_cast<std::size_t>(count) : 0};
  bytes_read_ += piece.size();
  return piece;
}

ssize_t FileReader::read_from_disk(Buffer& buffer) {
  if (!has_read_expected_size() && times_not_cached_ < max_disk_retries) {
    const iovec into{buffer.data(), buffer.size()};
    const ssize_t count = ::preadv2(fd_.get(), &into, 1, -1, RWF_NOWAIT);
    if (count < 0 && errno == EOPNOTSUPP) {
      kind_ = Kind::Stream;
      return read_from_stream(buffer);
    }
    // On Linux 5.10 this call can return 0 in mid-file. Only 0 from a plain read() is the end.
    if (count != 0) return count;
  }
  return ::read(fd_.get(), buffer.data(), buffer.size());
}

// Asks first, because an inherited descriptor would block, and because a FIFO whose writer has yet
// to arrive reads as empty.
ssize_t FileReader::read_from_stream(Buffer& buffer) {
  pollfd readable{fd_.get(), POLLIN, 0};
  if (::poll(&readable, 1, 0) > 0) return ::read(fd_.get(), buffer.data(), buffer.size());
  errno = EAGAIN;
  return -1;
}

void FileReader::give_back(std::string_view unused) {
  if (stdin_) stdin_->give_back(unused);
}

Next FileReader::next(TimePoint now) {
  if (kind_ == Kind::Stream) return Next::when_readable(fd_);
  return times_not_cached_ > 0 ? Next::at(now + disk_retry_delay) : Next::again();
}

}  // namespace eventloop::detail
