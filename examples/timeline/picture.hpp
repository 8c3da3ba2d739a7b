// Draws a run as SVG: a lane for each loop and each event, with time going to the right.
//
//   const Picture picture{run};
//   file << picture.svg();
//
// A tick takes microseconds and a sleep can take seconds, so the axis is not to scale: every step
// gets some room, and the time between steps shares the rest.
#pragma once

#include <ostream>

#include "run.hpp"

namespace timeline {

class Picture {
 public:
  explicit Picture(const Run& run);  // Which must outlive this.

  std::string svg() const;
  int x_of_step(std::size_t step) const { return x_[step]; }
  int y_of_lane(std::size_t lane) const { return y_[lane]; }

 private:
  void draw_axis(std::ostream& out) const;
  void draw_name(std::ostream& out, std::size_t lane) const;
  void draw_loop(std::ostream& out, std::size_t lane) const;
  void draw_event(std::ostream& out, std::size_t lane) const;
  void draw_legend(std::ostream& out) const;

  const Run& run_;
  std::vector<std::size_t> order_;
  std::vector<int> x_;
  std::vector<int> y_;
  int width_ = 0;
  int height_ = 0;
};

}  // namespace timeline
