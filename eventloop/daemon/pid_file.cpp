#include "eventloop/daemon/pid_file.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <fstream>

#include "eventloop/system/file_id.hpp"

namespace eventloop::detail {

PidFile::PidFile(std::filesystem::path path, Fd inherited)
    : path_(std::move(path)), file_(std::move(inherited)) {
  // The last owner may remove the file between our open and our lock, which then guards nothing.
  while (!is_still_at_its_path()) open_and_lock();
  write_our_pid();
}

PidFile::~PidFile() {
  if (owner_ == ::getpid() && is_still_at_its_path()) ::unlink(path_.c_str());
}

// No O_TRUNC: until we hold the lock, the content is someone else's. And flock() in preference to
// F_SETLK, which is dropped as soon as any code in this process opens and closes the file.
void PidFile::open_and_lock() {
  constexpr int flags = O_RDWR | O_CREAT | O_NOFOLLOW | O_NOCTTY | O_CLOEXEC;
  file_ = own(::open(path_.c_str(), flags, 0644), "open pid file", path_.native());
  if (::flock(file_.get(), LOCK_EX | LOCK_NB) == 0) return;
  if (errno != EWOULDBLOCK) throw errno_error("lock pid file", path_.native());
  std::string pid = "unknown";
  std::ifstream{path_} >> pid;
  throw std::runtime_error("already running as pid " + pid + ", which holds " + path_.string());
}

// On anything but a regular file the truncation fails, so /dev/null is never owned and removed.
void PidFile::write_our_pid() {
  const std::string line = std::to_string(::getpid()) + '\n';
  const auto size = std::ssize(line);
  if (::pwrite(file_.get(), line.data(), line.size(), 0) != size ||
      ::ftruncate(file_.get(), size) != 0) {
    throw errno_error("write pid file", path_.native());
  }
  owner_ = ::getpid();
}

bool PidFile::is_still_at_its_path() const {
  return file_.is_open() && FileId::of(file_.get()) == FileId::at(path_);
}

}  // namespace eventloop::detail
