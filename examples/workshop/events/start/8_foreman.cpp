// The last stage: runs the programs of a Procfile, on events that are all your own.

#include "1_file_reader.hpp"
#include "2_signal.hpp"
#include "5_supervisor.hpp"

int main() {
  EventLoop loop;
  loop.run();
}
