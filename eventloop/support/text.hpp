// Words for the trace, for error messages and for logs.
//
//   to_text(1500ms)        // "1.5 s"
//   escaped("two\nlines")  // "two\x0alines"
#pragma once

#include <string>
#include <string_view>
#include <typeinfo>

#include "eventloop/support/time.hpp"

namespace eventloop::detail {

// Notepad and spreadsheets put these three bytes before the text, to say that it is UTF-8.
std::string_view without_byte_order_mark(std::string_view first_line);

// "0.25 ms", "100 ms", "2 s", "1 h 30 min", "7 d" or "ever", to follow the word "for".
std::string to_text(Duration duration);

// Text made safe for a one-line record: control characters, and those in `also`, become \xNN.
std::string escaped(std::string_view text, std::string_view also = {});

// A class's name without its namespaces: "TimerEvent".
std::string class_name(const std::type_info& type);

// What the exception that is being handled has to say.
std::string current_exception_text();

}  // namespace eventloop::detail
