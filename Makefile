# `make help` lists the targets. Everything that they make goes under build/.

VERSION := 0.3.0
EXAMPLE ?= tour

# The library's folders. Each uses only those before it, and every program needs the first four.
BASE_FOLDERS := support core system events
ALL_FOLDERS  := $(BASE_FOLDERS) process net coroutines daemon beanstalk

# Each compiler and flavour has its own folder, OUT, so their objects never mix.
# UBSan's vptr check is off because it needs a spare descriptor, and some tests leave none.
FLAVOUR        ?= debug
debug_flags    := -O0 -g
release_flags  := -O2 -fPIC -fno-semantic-interposition
sanitize_flags := -O0 -g -fsanitize=address,undefined -fno-sanitize-recover=all -fno-sanitize=vptr

FLAGS    = -std=c++20 -Wall -Wextra -Wconversion $($(FLAVOUR)_flags) $(CXXFLAGS)
COMPILER = build/$(notdir $(lastword $(CXX)))$(SUFFIX)
OUT      = $(COMPILER)-$(FLAVOUR)
RELEASE  = $(COMPILER)-release

# Builds its arguments on all cores. The targets below then run one at a time, with the terminal.
JOBS  = $(if $(filter -j%,$(MAKEFLAGS)),,-j$(shell nproc))
BUILD = +$(MAKE) -s $(JOBS)
MAKEFLAGS += --no-print-directory

.PHONY: all help run debug clean

all: ## Build the library and the examples
	@$(BUILD) $(LIBRARY) $(EXAMPLES)

help: ## List these targets
	@awk -F ':.*## ' '/^[a-z0-9-]+:.*## / { printf "  make %-18s %s\n", $$1, $$2 }' \
	  Makefile $(filter %.mk,$(MAKEFILE_LIST))

run: chosen ## Run the tour, or EXAMPLE=name, with ARGS="..."
	@$(WITH_LUCK) $(CHOSEN) $(ARGS)

debug: chosen ## Open EXAMPLE=name in gdb, stopped at the loop's first pass
	@gdb -q -x examples/debug.py $(GDB_FLAGS) --args $(CHOSEN) $(ARGS)

# Without this, FLAVOUR=sanitize misses a callback that uses a local of a function that has returned.
run debug: export ASAN_OPTIONS := detect_stack_use_after_return=1:$(ASAN_OPTIONS)

clean: ## Remove build/
	@rm -rf build

# The rest is in the folders that need it. The first may put a learner's loop in place of ours.
include examples/workshop/mine.mk
include eventloop/library.mk       # How a file is compiled, and `make install`.
include examples/examples.mk       # How EXAMPLE is built; the exercises, workshops and tools.
include tests/tests.mk
