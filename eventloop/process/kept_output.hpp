// Workers' output, held over all their runs until someone reads it: as bytes, or as lines.
//
//   kept.begin_run("web", 0, process);    // It prints "one\ntw".
//   kept.take_lines(Stream::Out);         // "[web] one\n"
//   kept.take_bytes("web", Stream::Out);  // "tw"
#pragma once

#include <map>
#include <vector>

#include "eventloop/process/process_event.hpp"

namespace eventloop::detail {

class KeptOutput {
 public:
  explicit KeptOutput(Event& supervisor) : supervisor_(supervisor) {}  // Woken at an overflow().

  // take_lines() goes through the workers by their `order`.
  void begin_run(const std::string& name, std::size_t order, ProcessEvent& process);
  void end_run(const std::string& name);  // Its last line is now whole, with or without a newline.

  const std::optional<std::system_error>& overflow() const { return overflow_; }  // Past 1 GiB.
  bool holds(const std::string& name) const;
  std::string take_bytes(const std::string& name, Stream stream);
  std::string take_lines(Stream stream);  // Leaves unfinished lines.

 private:
  struct Text {
    std::size_t order = 0;
    std::string bytes;
    std::vector<std::size_t> run_ends;  // Without these, two runs could share a line.
    std::size_t whole_lines_end = 0;
  };

  void add(const std::string& name, std::size_t order, Stream stream, std::string_view bytes);
  void move_lines(const std::string& name, Stream stream, std::string& all);

  Event& supervisor_;
  std::optional<std::system_error> overflow_;
  std::map<std::pair<std::string, Stream>, Text> texts_;  // None is empty: idle workers are free.
  std::size_t size_ = 0;
};

}  // namespace eventloop::detail
