// Chapter 4. The loop sleeps until wake_time() instead of spinning, but the tea is served late.
// Mend it. There is always at least one deadline.

#include <algorithm>
#include <vector>

int wake_time(const std::vector<int>& deadlines) { return deadlines.front(); }

#include "checks/04_sleep.hpp"
