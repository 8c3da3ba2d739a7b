// Reading files: many small ones, and a large one whole or by line.

#include <fcntl.h>
#include <sys/stat.h>

#include <eventloop/eventloop.hpp>

#include "tests/bench/workload.hpp"

namespace {

using namespace bench;
using namespace eventloop;

Size files(Size left) {
  Size bytes = 0;
  std::function<void()> next = [&] {
    if (left == 0) return;
    add<ReadFileEvent>(small_file(--left), [&](Result<std::string> text) {
      bytes += text.value().size();
      next();
    });
  };
  EventLoop{}.run([&] {
    for (Size i = 0; i < files_at_once; ++i) next();
  });
  return bytes;
}

Size bare_read(const std::string& path) {
  const int file = ::open(path.c_str(), O_RDONLY);
  struct stat status {};
  require(::fstat(file, &status) == 0);
  std::string text(static_cast<Size>(status.st_size), '\0');
  require(::read(file, text.data(), text.size()) == status.st_size);
  ::close(file);
  return text.size();
}

Size bare_files(Size left) {
  Size bytes = 0;
  while (left > 0) bytes += bare_read(small_file(--left));
  return bytes;
}

enum class Content { Lines, OneLine, Cold };

template <Content content, Size (*read)(const std::string&)>
Size on_a_big_file(Size kb) {
  std::string piece(1000, 'x');
  for (Size end = 49; content == Content::Lines && end < piece.size(); end += 50) piece[end] = '\n';
  std::ofstream stream{"big.dat"};
  for (Size i = 0; i < kb; ++i) stream << piece;
  stream.close();
  const Fd file{::open("big.dat", O_RDONLY)};
  ::fdatasync(file.get());
  if (content == Content::Cold) ::posix_fadvise(file.get(), 0, 0, POSIX_FADV_DONTNEED);
  start_stopwatch();
  return read("big.dat");
}

Size whole(const std::string& path) {
  Size bytes = 0;
  EventLoop{}.run([&] {
    add<ReadFileEvent>(path, [&](Result<std::string> text) { bytes = text.value().size(); });
  });
  return bytes;
}

Size by_line(const std::string& path) {
  Size bytes = 0;
  EventLoop{}.run(
      [&] { add<ReadLinesEvent>(path, [&](std::string_view line) { bytes += line.size(); }); });
  return bytes;
}

Size by_getline(const std::string& path) {
  Size bytes = 0;
  std::ifstream file{path};
  for (std::string line; std::getline(file, line);) bytes += line.size();
  return bytes;
}

const Register ours{"ours",
                    {{"files", files},
                     {"big_file", on_a_big_file<Content::Lines, whole>},
                     {"cold_file", on_a_big_file<Content::Cold, whole>},
                     {"lines", on_a_big_file<Content::Lines, by_line>},
                     {"long_line", on_a_big_file<Content::OneLine, by_line>}}};
const Register bare{"bare",
                    {{"files", bare_files},
                     {"big_file", on_a_big_file<Content::Lines, bare_read>},
                     {"cold_file", on_a_big_file<Content::Cold, bare_read>}}};
const Register blocking{"blocking",
                        {{"lines", on_a_big_file<Content::Lines, by_getline>},
                         {"long_line", on_a_big_file<Content::OneLine, by_getline>}}};

}  // namespace
