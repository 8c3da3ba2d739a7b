#include "eventloop/system/inherited_input.hpp"

#include <unistd.h>

#include <map>

#include "eventloop/support/callback.hpp"
#include "eventloop/system/file_id.hpp"

namespace eventloop::detail {
namespace {

struct SharedInput {
  // After dup2() the number means another file, and after fork() the bytes are the parent's.
  bool belongs_to(int descriptor) const {
    return file == FileId::of(descriptor) && process == ::getpid();
  }

  FileId file;
  pid_t process = ::getpid();
  InputBuffer buffer{};
  int readers = 0;
};

}  // namespace

std::shared_ptr<InputBuffer> shared_buffer_of(int descriptor) {
  thread_local std::map<int, std::shared_ptr<SharedInput>> all;
  std::shared_ptr<SharedInput>& input = all[descriptor];
  if (!input || !input->belongs_to(descriptor)) {
    input = std::make_shared<SharedInput>(SharedInput{FileId::of(descriptor)});
  }
  ++input->readers;
  const auto let_go = [input, descriptor](InputBuffer* buffer) {
    if (--input->readers > 0 || !input->belongs_to(descriptor)) return;
    const auto unused = static_cast<off_t>(buffer->size());
    if (unused == 0 || ::lseek(descriptor, -unused, SEEK_CUR) >= 0) release(*buffer);
  };
  return {&input->buffer, let_go};
}

}  // namespace eventloop::detail
