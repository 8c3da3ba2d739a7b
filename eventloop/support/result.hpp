// A value, or the error that took its place. A callback runs long after the `try` around add() has
// ended, so what the world does wrong travels to it in one of these.
//
//   [](Result<std::string> text) {
//     if (text) std::cout << text.value();
//     else std::cerr << text.error();  // open notes.txt: No such file or directory
//   }
#pragma once

#include <ostream>
#include <stdexcept>
#include <system_error>
#include <utility>
#include <variant>

namespace eventloop {

// A std::system_error that can be printed.
class ResultError : public std::system_error {
 public:
  ResultError(const std::system_error& error) : std::system_error(error) {}
};

inline std::ostream& operator<<(std::ostream& stream, const ResultError& error) {
  return stream << error.what();
}

template <class T>
class Result {
 public:
  Result(T value) : content_(std::move(value)) {}
  Result(const std::system_error& error) : content_(ResultError{error}) {}

  explicit operator bool() const { return content_.index() == 0; }

  // Throws error() when there is no value.
  T& value() { return *this ? std::get<0>(content_) : throw std::system_error(error()); }
  const T& value() const {
    return *this ? std::get<0>(content_) : throw std::system_error(error());
  }

  const ResultError& error() const {
    if (!*this) return std::get<1>(content_);
    throw std::logic_error("this Result holds no error: test it with if (!result) first");
  }

 private:
  std::variant<T, ResultError> content_;
};

template <class T>
void operator<<(std::ostream&, const Result<T>&) = delete;  // Print its value() or its error().

// For work that can fail but has nothing to hand back.
template <>
class Result<void> : public Result<std::monostate> {
 public:
  Result() : Result<std::monostate>(std::monostate{}) {}
  Result(const std::system_error& error) : Result<std::monostate>(error) {}
};

}  // namespace eventloop
