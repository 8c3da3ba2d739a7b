#include "eventloop/net/socket_file.hpp"

#include <unistd.h>

namespace eventloop::detail {

// Stale means that nobody answers. A datagram socket asks first: Linux tells it that a live server
// is of the wrong type, and that server sees no connection.
void SocketFile::remove_if_stale(const std::filesystem::path& path, const Endpoint& endpoint) {
  struct stat status {};
  if (::lstat(path.c_str(), &status) != 0 || !S_ISSOCK(status.st_mode)) return;
  for (const int type : {SOCK_DGRAM, SOCK_STREAM}) {
    const Fd probe = endpoint.open_socket(type);
    const bool has_failed = ::connect(probe.get(), endpoint.get(), endpoint.size()) != 0;
    if (!has_failed || errno != ECONNREFUSED) return;
  }
  ::unlink(path.c_str());
}

SocketFile::SocketFile(const std::filesystem::path& path)
    : path_(std::filesystem::absolute(path)), file_(FileId::at(path)), process_(::getpid()) {}

// Not from a forked child's copy, and not a file that another server has put in its place.
SocketFile::~SocketFile() {
  if (::getpid() == process_ && FileId::at(path_) == file_) ::unlink(path_.c_str());
}

}  // namespace eventloop::detail
