// Draws a run as SVG: a lane for each loop and each event, with time going to the right.
//
//   const Picture picture{run};
//   file << picture.svg(style);
//
// A tick takes microseconds and a sleep can take seconds, so the axis is not to scale: every step
// gets some room, and a long time between two steps gets more.
#pragma once

#include "run.hpp"

namespace timeline {

class Picture {
 public:
  static constexpr int lane_height = 32;
  static constexpr int axis_height = 20;

  explicit Picture(const Run& run);  // Which must outlive this.

  std::string svg(const std::string& style) const;

  // The same in parts, so that the page can pin some and scroll others.
  std::string axis() const;
  std::string lane(std::size_t lane, const std::string& overlay = {}) const;
  static std::vector<std::pair<std::string, std::string>> legend();  // 16 by 16, and its meaning.
  const std::vector<std::size_t>& order() const { return order_; }   // Of the lanes, from the top.
  int x_of(std::size_t step) const { return x_[step]; }
  int width() const { return x_.back() + 56; }

 private:
  // Captions go over the page's overlay, which fades what is yet to come, so that they stay easy to
  // read.
  struct Layers {
    std::string shapes;
    std::string captions;
  };

  void draw_activity(Layers& layers, const Lane& loop) const;
  void draw_state(Layers& layers, std::size_t from, std::size_t to) const;

  const Run& run_;
  std::vector<std::size_t> order_;
  std::vector<int> x_;
};

}  // namespace timeline
