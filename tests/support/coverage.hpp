// Put before every file by `make coverage`: _exit() would lose what a forked child has counted.
#pragma once

#include <unistd.h>

extern "C" {
#include <gcov.h>
}

#define _exit(code) _exit((__gcov_dump(), __gcov_reset(), code))
