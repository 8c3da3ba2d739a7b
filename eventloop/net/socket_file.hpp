// The file that bind() makes for a Unix socket. The kernel never removes it, and will not bind to
// its path again while it is there.
//
//   SocketFile::remove_if_stale(path, endpoint);  // Left by a server that crashed.
//   ::bind(socket.get(), endpoint.get(), endpoint.size());
//   const SocketFile file{path};                  // Removed when this goes.
#pragma once

#include "eventloop/net/endpoint.hpp"
#include "eventloop/system/file_id.hpp"

namespace eventloop::detail {

class SocketFile {
 public:
  static void remove_if_stale(const std::filesystem::path& path, const Endpoint& endpoint);

  explicit SocketFile(const std::filesystem::path& path);
  SocketFile(const SocketFile&) = delete;
  SocketFile& operator=(const SocketFile&) = delete;
  ~SocketFile();

 private:
  std::filesystem::path path_;  // Absolute, since the program may change its folder.
  FileId file_;
  pid_t process_;
};

}  // namespace eventloop::detail
