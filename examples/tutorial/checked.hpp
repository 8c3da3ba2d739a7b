// What the programs of chapters 10 and 12 put round a system call that has no reason to fail.
#pragma once

#include <cerrno>
#include <system_error>

template <class Number>
Number checked(Number result, const char* call) {
  if (result < 0) throw std::system_error(errno, std::generic_category(), call);
  return result;
}
