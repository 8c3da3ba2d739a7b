#include "eventloop/process/exit_status.hpp"

#include "eventloop/system/signals.hpp"

namespace eventloop {

std::string to_string(const ExitStatus& status) {
  if (status.signal) return "killed by " + detail::signal_name(*status.signal);
  if (!status.code) return "unknown status: other code reaped the child";
  const std::string exit = "exit " + std::to_string(*status.code);
  return status.exception_text.empty() ? exit : exit + " (" + status.exception_text + ")";
}

std::ostream& operator<<(std::ostream& stream, const ExitStatus& status) {
  return stream << to_string(status);
}

}  // namespace eventloop
