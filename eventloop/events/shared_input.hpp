// Input that belongs to the whole process, such as /dev/stdin, where one reader may follow another.
// A reader takes large pieces, so one that is cancelled holds bytes that the next must not miss.
//
//   give_back(STDIN_FILENO, copy, "two\n");
//   take_given_back(STDIN_FILENO, later_copy);  // "two\n", unless a seek could put it back.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "eventloop/core/fd.hpp"

namespace eventloop::detail {

// 0 for "/dev/stdin", 5 for "/dev/fd/5", and nothing for an ordinary path.
std::optional<int> descriptor_named_by(std::string_view path);

// `copy` is the reader's dup() of the descriptor `number`.
void give_back(int number, const Fd& copy, std::string_view unused);
std::string take_given_back(int number, const Fd& copy);

}  // namespace eventloop::detail
