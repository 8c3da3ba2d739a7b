// Pairs of descriptors that are joined: what is written to one can be read from the other.
//
//   auto [read_end, write_end] = make_pipe();
//   loop.add<ProcessEvent>(Command{.argv = {"ls"}, .out = Redirect::to(write_end)});
//   loop.add<ProcessEvent>(Command{.argv = {"wc"}, .in = Redirect::from(read_end)}, print);
//   write_end.close();  // Or wc would wait for more from us.
//   read_end.close();
#pragma once

#include <string>
#include <utility>

#include "eventloop/core/fd.hpp"

namespace eventloop {

struct Pipe {
  Fd read_end;
  Fd write_end;
};

// Both are blocking and close-on-exec, and throw std::system_error if no descriptors are left.
Pipe make_pipe();
std::pair<Fd, Fd> make_socket_pair();  // Each of these can be read and written.

namespace detail {

// Unlike the library's other reads and writes, these two wait. Each stops early at an error, which
// is left in errno, and the first at the end of the input too.
std::string read_fully(const Fd& pipe, std::size_t size);
std::size_t write_fully(int descriptor, std::string_view text);

// Reading to a pipe's end could take for ever: a grandchild may have inherited the other end.
std::string read_what_is_there(const Fd& pipe);

// Whether some process could still write to it. Bytes may be waiting in it either way.
bool has_writers(const Fd& pipe);

// No descriptor of this process is numbered this high.
int descriptor_table_size();

}  // namespace detail
}  // namespace eventloop
