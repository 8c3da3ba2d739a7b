#include "eventloop/beanstalk/error.hpp"

#include <string>

namespace eventloop::beanstalk {
namespace {

class Category : public std::error_category {
  const char* name() const noexcept override { return "beanstalk"; }

  std::string message(int code) const override {
    switch (static_cast<Error>(code)) {  // clang-format off
      case Error::NotFound:       return "no such job or queue, or not held by this client";
      case Error::NotIgnored:     return "the last watched queue cannot be ignored";
      case Error::JobTooBig:      return "the body is over the server's max-job-size";
      case Error::Draining:       return "the server is draining, and takes no new jobs";
      case Error::OutOfMemory:    return "the server is out of memory; try again later";
      case Error::InternalError:  return "the server had an internal error; the outcome is unknown";
      case Error::Suspended:      return "the server, short of memory, has suspended the job";
      case Error::Unsupported:    return "this needs beanstalkd 1.12 or later";
      case Error::NotRestored:    return "the server keeps the job suspended; is its disk full?";
      case Error::NoJob:          return "no job is ready";
      case Error::ConnectionLost: return "the connection was lost; the outcome is unknown";
      case Error::TimedOut:       return "the server did not answer in time; the outcome is unknown";
      case Error::BadReply:       return "the reply breaks the protocol; the outcome is unknown";
      case Error::NotSent:        return "the connection was lost before this call was sent";
      case Error::UnknownHost:    return "the host cannot be found";
      case Error::StaleJob:       return "not assigned since the connection was lost";
      case Error::Quitting:       return "the client is quitting";
    }  // clang-format on
    return "unknown error";
  }
};

}  // namespace

std::error_code make_error_code(Error error) {
  static const Category category;
  return {static_cast<int>(error), category};
}

}  // namespace eventloop::beanstalk
