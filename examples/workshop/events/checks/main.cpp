#include "check.hpp"

int main(int argc, char** argv) { return checks::run_stage({argv, argv + argc}); }
