// Cuts what a worker prints into lines, and puts its name before each.
//
//   WorkerLines lines;
//   lines.append("10%\r20%\rdo");
//   append_prefixed(text, "web", lines.buffer);  // "[web] 10%\n[web] 20%\n"
#pragma once

#include "eventloop/support/input_buffer.hpp"

namespace eventloop::detail {

// Takes each whole line from `lines`, and appends it to `text` as "[name] line\n".
void append_prefixed(std::string& text, std::string_view name, InputBuffer& lines);

// Here a lone CR ends a line too, as a progress bar's does.
class WorkerLines {
 public:
  void append(std::string_view chunk);

  InputBuffer buffer;

 private:
  enum class Last { Lf, Cr, Text };
  Last last_ = Last::Lf;
};

}  // namespace eventloop::detail
