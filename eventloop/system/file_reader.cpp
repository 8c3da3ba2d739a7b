#include "eventloop/system/file_reader.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <charconv>

#include "eventloop/system/inherited_input.hpp"

namespace eventloop::detail {
namespace {

using namespace std::chrono_literals;

// Nothing announces that a disk has delivered, so we ask again on a timer. Nor is it promised that
// asking makes the kernel fetch anything, so in the end we accept one read that waits.
constexpr Duration disk_retry_delay = 250us;
constexpr int max_disk_retries = 4000;

std::optional<int> descriptor_named_by(std::string_view path) {
  if (path == "/dev/stdin") return STDIN_FILENO;
  if (!path.starts_with("/dev/fd/") && !path.starts_with("/proc/self/fd/")) return std::nullopt;
  int number = 0;
  const auto [end, error] = std::from_chars(path.data() + path.find("fd/") + 3, path.end(), number);
  return error == std::errc{} && end == path.end() ? std::optional{number} : std::nullopt;
}

}  // namespace

FileReader::FileReader(std::string_view path) : path_(path), inherited_(descriptor_named_by(path)) {
  opened_ = open();
}

Result<void> FileReader::open() {
  if (path_.find('\0') != std::string::npos) {  // open() would stop there, at some other file.
    return std::system_error(EINVAL, std::generic_category(), "open a path with a NUL byte in it");
  }
  // Opening /dev/stdin afresh would rewind a file and fail on a socket, so share the descriptor.
  // Anything else gets O_NONBLOCK, without which opening a FIFO waits for its writer.
  const int number = inherited_
                         ? ::fcntl(*inherited_, F_DUPFD_CLOEXEC, 0)
                         : ::open(path_.c_str(), O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
  fd_ = above_stdio(Fd{number, "its input"});
  struct stat status {};
  if (!fd_.is_open() || ::fstat(fd_.get(), &status) != 0) return errno_error("open", path_);
  is_on_disk_ = S_ISREG(status.st_mode) || S_ISBLK(status.st_mode);
  if (S_ISREG(status.st_mode)) expected_size_ = static_cast<std::size_t>(status.st_size);
  return {};
}

Result<Chunk> FileReader::read() {
  if (!opened_) return opened_.error();
  // Even with O_NONBLOCK we ask first: a FIFO whose writer has yet to arrive reads as ended.
  return is_on_disk_ ? read_from_disk() : read_chunk(fd_, Reading::AskFirst, path_);
}

Result<Chunk> FileReader::read_from_disk() {
  const bool may_wait = times_not_cached_ >= max_disk_retries;
  Result<Chunk> chunk = read_chunk(fd_, may_wait ? Reading::Plain : Reading::Cached, path_);
  if (!chunk && chunk.error().code() == std::errc::operation_not_supported) {
    is_on_disk_ = false;
    return read();
  }
  // On Linux 5.10 a Cached read can report the end in mid-file. Only a Plain one proves it.
  if (chunk && chunk.value().at_end) chunk = read_chunk(fd_, Reading::Plain, path_);
  if (!chunk) return chunk;

  const std::size_t size = chunk.value().size;
  bytes_read_ += size;
  times_not_cached_ = size == 0 ? times_not_cached_ + 1 : 0;
  // A read that stops short, just where the file said that it would, saves us asking once more.
  // (We may have come to an inherited file in the middle.)
  const bool is_whole = size > 0 && size < max_chunk && bytes_read_ == expected_size_;
  if (is_whole && !inherited_) chunk.value().at_end = true;
  return chunk;
}

Next FileReader::when_readable(TimePoint now) {
  if (!is_on_disk_) return Next::when_readable(fd_);
  return times_not_cached_ > 0 ? Next::at(now + disk_retry_delay) : Next::again();
}

std::shared_ptr<InputBuffer> FileReader::make_buffer() const {
  return inherited_ && opened_ ? shared_buffer_of(*inherited_) : std::make_shared<InputBuffer>();
}

}  // namespace eventloop::detail
