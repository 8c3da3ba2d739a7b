# `make help` lists the targets. Everything that they make goes under build/.

VERSION := 0.1.0
PREFIX  ?= /usr/local
EXAMPLE ?= tour

# ---- Flavours: each compiler and flavour has its own folder, so their objects never mix.

# UBSan's vptr check is off because it needs a spare descriptor, and some tests leave none.
# Under ASan, g++ 12 wrongly finds uninitialised values in <regex>; the other flavours keep that warning.
FLAVOUR        ?= debug
debug_flags    := -O0 -g
release_flags  := -O2 -fPIC -fno-semantic-interposition
sanitize_flags := -O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all
sanitize_flags += -fno-sanitize=vptr -Wno-maybe-uninitialized -Wno-unknown-warning-option
coverage_flags := -O0 --coverage -include tests/support/coverage.hpp

FLAGS    := -std=c++20 -Wall -Wextra -Wconversion $($(FLAVOUR)_flags) $(CXXFLAGS)
COMPILER := build/$(notdir $(lastword $(CXX)))
OUT      := $(COMPILER)-$(FLAVOUR)
RELEASE  := $(COMPILER)-release

# Builds its arguments on all cores. The targets below then run one at a time, with the terminal.
JOBS  = $(if $(filter -j%,$(MAKEFLAGS)),,-j$(shell nproc))
BUILD = +$(MAKE) -s $(JOBS)
MAKEFLAGS += --no-print-directory

objects   = $(patsubst %.cpp,$(OUT)/%.o,$(wildcard $(1)))
programs  = $(patsubst %.cpp,$(OUT)/%,$(wildcard $(1)))
LIBRARY  := $(OUT)/libeventloop.a
TIMELINE := $(OUT)/examples/timeline/timeline
EXAMPLES := $(call programs,examples/*.cpp examples/tutorial/*.cpp)
PUZZLES  := $(call programs,examples/exercises/*.cpp examples/exercises/solutions/*.cpp)
HELPERS  := $(call programs,tests/programs/*.cpp)
SUITES   := core events process daemon beanstalk examples
CHOSEN   := $(filter %/$(EXAMPLE:.cpp=),$(EXAMPLES) $(filter-out $(OUT)/examples/exercises/solutions/%,$(PUZZLES)))

.PHONY: all help run debug timeline exercise chosen setup test suites $(SUITES:%=test-%) \
        check-docs check-mistakes check-exercises lint soak fuzz coverage bench bench-peers \
        install uninstall dist clean
.SECONDARY:
.SECONDEXPANSION:
.DELETE_ON_ERROR:

# ---- Learning

all: ## Build the library and the examples
	@$(BUILD) $(LIBRARY) $(EXAMPLES) $(TIMELINE)

help: ## List these targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "  make %-16s %s\n", $$1, $$2 }' Makefile

run: chosen ## Run the tour, or EXAMPLE=name, with ARGS="..."
	@$(CHOSEN) $(ARGS)

debug: chosen ## Open EXAMPLE=name in gdb, stopped at the loop's first pass
	@gdb -q -x examples/debug.py $(GDB_FLAGS) --args $(CHOSEN) $(ARGS)

timeline: chosen ## Draw a run of EXAMPLE=name as build/name.html and build/name.svg
	@$(BUILD) $(TIMELINE)
	@$(TIMELINE) build/$(notdir $(CHOSEN)) $(CHOSEN) $(ARGS)

exercise: ## Check your exercises, up to the first that is unsolved
	@BUILD="$(MAKE) -s $(JOBS)" examples/exercises/check $(OUT)

chosen:
	@$(if $(CHOSEN),$(BUILD) $(CHOSEN),$(error No example is named $(EXAMPLE). Try: $(notdir $(EXAMPLES))))

# ---- Testing

setup: ## Install the test tools that are missing, from Debian's packages
	@tests/tools install

test: | $(filter setup,$(MAKECMDGOALS)) ## Run the tests. Installs nothing
	@tests/tools check
	@$(BUILD) --output-sync suites check-mistakes
	@$(MAKE) check-docs

suites: $(SUITES:%=test-%) ## Run only the GoogleTest suites; try FLAVOUR=sanitize or CXX=clang++

$(SUITES:%=test-%): test-%: $(OUT)/tests/%/run $(HELPERS) $(EXAMPLES) $(TIMELINE)
	@echo "tests/$*"
	@$< --gtest_brief=1 $(TEST_FLAGS)

check-docs: all ## Check the listings, outputs and links in the docs
	@tests/check-docs

check-mistakes: ## Check what the compiler says about learners' mistakes
	@tests/mistakes/check $(CXX)

check-exercises: ## Check that each exercise fails as shipped, and that its solution passes
	@$(BUILD) $(PUZZLES)
	@BUILD="$(MAKE) -s $(JOBS)" examples/exercises/check $(OUT) --as-shipped

lint: ## Run clang-format and clang-tidy on all the code
	@find eventloop examples tests -name '*.?pp' | xargs clang-format --dry-run --Werror
	@find eventloop examples tests -name '*.cpp' | \
	  xargs -n 1 -P $$(nproc) sh -c 'clang-tidy --quiet "$$0" -- -std=c++20 -I. -fno-caret-diagnostics'

soak: ## Stress the library for a few minutes, under the sanitizers
	@$(BUILD) FLAVOUR=sanitize $(addprefix $(COMPILER)-sanitize/,tests/soak/run examples/chat_server)
	@$(COMPILER)-sanitize/tests/soak/run $(TEST_FLAGS)

fuzz: ## Fuzz the Beanstalk reply parser with libFuzzer, for FUZZ_SECONDS=180
	@mkdir -p build/corpus
	@clang++ -std=c++20 -I. $(sanitize_flags) -fsanitize=fuzzer tests/fuzz/reply.cpp \
	  eventloop/beanstalk/wire.cpp eventloop/beanstalk/error.cpp eventloop/support/*.cpp -o build/fuzz
	@build/fuzz build/corpus -dict=tests/fuzz/words -artifact_prefix=build/ \
	  -max_total_time=$(or $(FUZZ_SECONDS),180)

coverage: ## List the library's lines that no test runs
	@find $(COMPILER)-coverage -name '*.gcda' -delete 2>/dev/null || true
	@$(BUILD) FLAVOUR=coverage suites
	@tests/coverage $(COMPILER)-coverage

bench: ## Time every feature beside bare system calls; ARGS="name ..." picks some
	@$(BUILD) FLAVOUR=release $(RELEASE)/tests/bench/bench
	@$(RELEASE)/tests/bench/bench $(ARGS)

bench-peers: ## The same, with libuv and libev too (libuv1-dev, libev-dev)
	@$(BUILD) FLAVOUR=release $(addprefix $(RELEASE)/tests/bench/,bench $(PEERS))
	@$(RELEASE)/tests/bench/bench $(PEERS:%=--peer=$(RELEASE)/tests/bench/%) $(ARGS)

installed = $(shell $(CXX) -E -x c++ -include $(1) /dev/null >/dev/null 2>&1 && echo $(2))
PEERS = $(or $(strip $(call installed,uv.h,libuv) $(call installed,ev.h,libev)), \
             $(error Neither peer is installed: apt-get install libuv1-dev libev-dev))

# ---- Packaging

install: ## Install the headers, an optimised library and eventloop.pc under PREFIX (and DESTDIR)
	@$(BUILD) FLAVOUR=release $(RELEASE)/libeventloop.a
	@for header in eventloop/*.hpp eventloop/*/*.hpp eventloop/*/detail/*.hpp; do \
	  install -D -m 644 $$header "$(DESTDIR)$(PREFIX)/include/$$header" || exit; done
	@install -D -m 644 $(RELEASE)/libeventloop.a "$(DESTDIR)$(PREFIX)/lib/libeventloop.a"
	@{ realpath -ms "$(PREFIX)" | sed 's/ /\\ /g; s/^/prefix=/'; echo "Version: $(VERSION)"; \
	  cat eventloop/eventloop.pc.in; } >build/eventloop.pc
	@install -D -m 644 build/eventloop.pc "$(DESTDIR)$(PREFIX)/lib/pkgconfig/eventloop.pc"

uninstall: ## Remove what install put under PREFIX
	@cd "$(DESTDIR)$(PREFIX)" && rm -rf include/eventloop lib/libeventloop.a lib/pkgconfig/eventloop.pc

dist: ## Write build/eventloop-VERSION.tar.gz from the last commit
	@mkdir -p build
	@git archive --prefix=eventloop-$(VERSION)/ -o build/eventloop-$(VERSION).tar.gz HEAD

clean: ## Remove build/
	@rm -rf build

# ---- How each file is built

$(OUT)/%.o: %.cpp
	@mkdir -p $(@D)
	@echo "  compile $<" >&2
	@$(CXX) $(FLAGS) -I. -MMD -MP -c $< -o $@

$(LIBRARY): $(call objects,eventloop/*/*.cpp eventloop/*/detail/*.cpp)
	@rm -f $@
	@$(AR) rcs $@ $^

LINK = $(CXX) $(FLAGS) $^ $(LDFLAGS) -o $@

# Most programs need only three of the folders, which makes the first `make run` shorter.
$(EXAMPLES) $(PUZZLES) $(HELPERS): %: %.o $(call objects,$(patsubst %,eventloop/%/*.cpp,support core events events/detail process process/detail))
	@$(LINK)

$(call programs,$(shell grep -rlE --include='*.cpp' 'Daemon|beanstalk' examples tests/programs)): $(LIBRARY)

$(TIMELINE): $(call objects,examples/timeline/*.cpp) $(LIBRARY)
	@$(LINK)

$(OUT)/tests/%/run: $$(call objects,tests/$$*/*.cpp tests/support/*.cpp) $(LIBRARY)
	@$(LINK) -lgmock -lgtest -pthread

# The soak test stands between the library and these calls, to interrupt them and cut them short.
$(OUT)/tests/soak/run: LDFLAGS += $(patsubst %,-Xlinker --wrap=%,read write recv send poll ppoll epoll_wait preadv2 waitid)

$(OUT)/tests/bench/bench: $(call objects,tests/bench/*.cpp tests/support/server.cpp) $(LIBRARY)
	@$(LINK)

$(OUT)/tests/bench/lib%: $(OUT)/tests/bench/peers/lib%.o
	@$(LINK) -l$*

-include $(shell find $(OUT) -name '*.d' 2>/dev/null)
