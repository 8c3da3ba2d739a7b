// Input that belongs to the whole process, such as /dev/stdin, where one reader may follow another.
// A reader takes large pieces, so one that is cancelled holds bytes that the next must not miss.
//
//   const auto input = SharedInput::named_by("/dev/stdin");
//   input->give_back(copy, "two\n");  // `copy` is the reader's own dup() of input->number.
//   input->take_given_back(copy);     // "two\n", unless a seek could put it back.
#pragma once

#include <sys/types.h>

#include <optional>
#include <string>

#include "eventloop/core/fd.hpp"

namespace eventloop::detail {

struct SharedInput {
  // Number 0 for "/dev/stdin", 5 for "/dev/fd/5", and nothing for an ordinary path.
  static std::optional<SharedInput> named_by(std::string_view path);

  void give_back(const Fd& copy, std::string_view unused) const;
  std::string take_given_back(const Fd& copy) const;

  int number;
  pid_t process;
};

}  // namespace eventloop::detail
