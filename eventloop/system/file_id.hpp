// Which file, pipe or socket something is. Names and descriptor numbers are reused, and two of them
// can mean one file, so they cannot tell us.
//
//   if (FileId::of(STDOUT_FILENO) == FileId::of(STDERR_FILENO)) { ... }  // As after 2>&1.
#pragma once

#include <sys/stat.h>

#include <filesystem>

namespace eventloop::detail {

struct FileId {
  // Both give FileId{} if there is no such file. A symbolic link is not followed.
  static FileId of(int descriptor) {
    struct stat status {};
    ::fstat(descriptor, &status);
    return {status.st_dev, status.st_ino};
  }

  static FileId at(const std::filesystem::path& path) {
    struct stat status {};
    ::lstat(path.c_str(), &status);
    return {status.st_dev, status.st_ino};
  }

  bool operator==(const FileId&) const = default;

  dev_t device = 0;
  ino_t inode = 0;
};

}  // namespace eventloop::detail
