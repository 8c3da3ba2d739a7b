#include "eventloop/events/detail/file_reader.hpp"

#include <fcntl.h>
#include <sys/stat.h>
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

}  // namespace

FileReader::FileReader(const std::string& path) : path_(path) { opened_ = open(); }

FileReader::~FileReader() {
  if (shared_) shared_->reader_leaves(fd_.get());
}

Result<void> FileReader::open() {
  if (path_.find('\0') != std::string::npos) {  // open() would stop there, at some other file.
    return std::system_error(EINVAL, std::generic_category(), "open a path with a NUL byte in it");
  }
  // Opening /dev/stdin afresh would rewind a file and fail on a socket, so share the descriptor.
  // Anything else gets O_NONBLOCK, without which opening a FIFO waits for its writer.
  const std::optional<int> inherited = descriptor_named_by(path_);
  const int number = inherited
                         ? ::fcntl(*inherited, F_DUPFD_CLOEXEC, 0)
                         : ::open(path_.c_str(), O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
  // Another program has a lease on it, as file servers take. The kernel is asking for it back.
  if (number < 0 && errno == EWOULDBLOCK) return {};
  fd_ = above_stdio(Fd{number, "its input"});
  struct stat status {};
  if (!fd_.is_open() || ::fstat(fd_.get(), &status) != 0) return errno_error("open", path_);

  kind_ = S_ISREG(status.st_mode) || S_ISBLK(status.st_mode) ? Kind::Disk : Kind::Stream;
  if (S_ISREG(status.st_mode)) expected_size_ = static_cast<std::size_t>(status.st_size);
  if (inherited) {
    shared_ = UnusedInput::of(*inherited);
    shared_->reader_arrives();
  }
  return {};
}

Result<Piece> FileReader::read() {
  if (opened_ && kind_ == Kind::NotOpenYet) opened_ = open();
  if (!opened_) return opened_.error();
  if (kind_ == Kind::NotOpenYet) return Piece{};
  // Even with O_NONBLOCK we ask first: a FIFO whose writer has yet to arrive reads as ended.
  if (kind_ == Kind::Stream) return Piece::read(fd_, Reading::AskFirst, path_);
  return read_from_disk();
}

Result<Piece> FileReader::read_from_disk() {
  // On Linux 5.10 a Cached read can report the end in mid-file. Only a Plain one proves it.
  const bool end_is_likely = bytes_read_ > 0 && bytes_read_ == expected_size_;
  const bool may_wait = end_is_likely || times_not_cached_ >= max_disk_retries;
  Result<Piece> piece = Piece::read(fd_, may_wait ? Reading::Plain : Reading::Cached, path_);
  if (!piece && piece.error().code() == std::errc::operation_not_supported) {
    kind_ = Kind::Stream;
    return read();
  }
  if (piece && piece.value().at_end() && !may_wait) piece = Piece::read(fd_, Reading::Plain, path_);
  if (!piece) return piece;

  const std::size_t size = piece.value().bytes().size();
  bytes_read_ += size;
  times_not_cached_ = size == 0 ? times_not_cached_ + 1 : 0;
  return piece;
}

Next FileReader::next(TimePoint now) {
  if (kind_ == Kind::NotOpenYet) return Next::at(now + 10ms);
  if (kind_ == Kind::Stream) return Next::when_readable(fd_);
  return times_not_cached_ > 0 ? Next::at(now + disk_retry_delay) : Next::again();
}

}  // namespace eventloop::detail
