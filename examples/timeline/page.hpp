// Joins page.html, its style, its script and a run into one page that needs no other file.
//
//   file << page("tour", run, source, "build/g++-debug/examples/timeline");
#pragma once

#include "picture.hpp"

namespace timeline {

// `folder` holds the page's files.
std::string page(const std::string& title, const Run& run, const Source& source,
                 const std::string& folder);

}  // namespace timeline
