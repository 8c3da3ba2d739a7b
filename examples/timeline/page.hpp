// Wraps a run's picture in one self-contained HTML page, on which the arrow keys replay it.
//
//   file << page("tour", run, picture);
#pragma once

#include "picture.hpp"

namespace timeline {

std::string page(const std::string& title, const Run& run, const Picture& picture);

}  // namespace timeline
