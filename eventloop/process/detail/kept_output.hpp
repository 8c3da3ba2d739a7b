// Workers' output, held over all their runs until someone reads it: as bytes, or as lines.
//
//   kept.add("web", 0, Stream::Out, "one\ntw");
//   kept.take_lines(Stream::Out);         // "[web] one\n"
//   kept.take_bytes("web", Stream::Out);  // "tw"
#pragma once

#include <map>
#include <vector>

#include "eventloop/process/process_event.hpp"

namespace eventloop::detail {

class KeptOutput {
 public:
  // Fails past 1 GiB in all. take_lines() goes through the workers by their `order`.
  Result<void> add(const std::string& name, std::size_t order, Stream stream,
                   std::string_view bytes);
  void end_run(const std::string& name);  // Its last line is now whole, with or without a newline.

  bool holds(const std::string& name) const;
  std::string take_bytes(const std::string& name, Stream stream);
  std::string take_lines(Stream stream);  // Leaves unfinished lines.

 private:
  struct Text {
    std::size_t order = 0;
    Collector bytes;
    std::vector<std::size_t> run_ends;  // Without these, two runs could share a line.
    std::size_t whole_lines_end = 0;
  };

  void move_lines(const std::string& name, Stream stream, std::string& all);

  std::map<std::pair<std::string, Stream>, Text> texts_;  // None is empty: idle workers are free.
  std::size_t size_ = 0;
};

}  // namespace eventloop::detail
