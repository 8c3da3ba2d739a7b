# `make help` lists the targets. Everything that they make goes under build/.

VERSION := 0.2.0
PREFIX  ?= /usr/local
EXAMPLE ?= tour

# ---- Flavours: each compiler and flavour has its own folder, so their objects never mix.

# UBSan's vptr check is off because it needs a spare descriptor, and some tests leave none.
FLAVOUR        ?= debug
debug_flags    := -O0 -g
release_flags  := -O2 -fPIC -fno-semantic-interposition
sanitize_flags := -O0 -g -fsanitize=address,undefined -fno-sanitize-recover=all -fno-sanitize=vptr
libcxx_flags   := -O0 -stdlib=libc++
coverage_flags := -O0 --coverage -include tests/support/coverage.hpp

FLAGS    = -std=c++20 -Wall -Wextra -Wconversion $($(FLAVOUR)_flags) $(CXXFLAGS)
COMPILER = build/$(notdir $(lastword $(CXX)))$(SUFFIX)
OUT      = $(COMPILER)-$(FLAVOUR)
RELEASE  = $(COMPILER)-release

# Builds its arguments on all cores. The targets below then run one at a time, with the terminal.
JOBS  = $(if $(filter -j%,$(MAKEFLAGS)),,-j$(shell nproc))
BUILD = +$(MAKE) -s $(JOBS)
MAKEFLAGS += --no-print-directory

# ---- What there is to build

objects  = $(patsubst %.cpp,$(OUT)/%.o,$(wildcard $(1)))
programs = $(patsubst %.cpp,$(OUT)/%,$(wildcard $(1)))

# A folder's files are compiled as one, so that the headers that they share are read once.
sources_in = $(filter-out $(REPLACED),$(sort $(wildcard $(1)/*.cpp $(1)/detail/*.cpp)))
folders    = $(patsubst %/,$(OUT)/%.o,$(wildcard $(1:%=eventloop/%/)))
CORE       = $(call folders,core)
BASE       = $(call folders,support events) $(CORE)
LIBRARY    = $(OUT)/libeventloop.a

EXAMPLES  = $(call programs,examples/*.cpp examples/tutorial/*.cpp)
RUNNABLE  = $(EXAMPLES)
PROGRAMS  = $(RUNNABLE) $(call programs,tests/programs/*.cpp)
CHOSEN    = $(firstword $(filter %/$(EXAMPLE:.cpp=),$(RUNNABLE)))
ALL_SUITES := $(sort $(patsubst tests/%/,%,$(dir $(wildcard tests/*/*_test.cpp))))
SUITES     := $(filter-out browser soak,$(ALL_SUITES))

.DEFAULT_GOAL := all
.PHONY: all help run debug chosen setup test suites $(SUITES:%=test-%) test-browser chromium \
        check-docs check-mistakes lint soak fuzz coverage bench bench-peers \
        install uninstall dist clean
.SECONDARY:
.SECONDEXPANSION:
.DELETE_ON_ERROR:

# Folders of examples/ bring their own targets, and add to RUNNABLE (what EXAMPLE= can name) or
# PROGRAMS. The workshop is first, because it may change SUFFIX, FLAGS, CORE and REPLACED.
PARTS := $(wildcard examples/workshop/*.mk)
PARTS += $(filter-out $(PARTS),$(wildcard examples/*/*.mk))
-include $(PARTS)

# ---- Learning

all: ## Build the library and the examples
	@$(BUILD) $(LIBRARY) $(EXAMPLES)

help: ## List these targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "  make %-16s %s\n", $$1, $$2 }' Makefile $(PARTS)

# Without this, FLAVOUR=sanitize misses a callback that uses a local of a function that has returned.
run debug: export ASAN_OPTIONS := detect_stack_use_after_return=1:$(ASAN_OPTIONS)

run: chosen ## Run the tour, or EXAMPLE=name, with ARGS="..."
	@$(CHOSEN) $(ARGS)

debug: chosen ## Open EXAMPLE=name in gdb, stopped at the loop's first pass
	@gdb -q -x examples/debug.py $(GDB_FLAGS) --args $(CHOSEN) $(ARGS)

chosen:
	@$(if $(CHOSEN),$(BUILD) $(CHOSEN),$(error No example is named $(EXAMPLE). Try: $(notdir $(EXAMPLES))))

# ---- Testing

setup: ## Install the test tools that are missing, from Debian's packages
	@tests/tools install $(if $(filter test-browser,$(MAKECMDGOALS)),browser)

# Running is mostly waiting, so more of it goes on at once than there may be cores.
test: | $(filter setup,$(MAKECMDGOALS)) ## Run the tests. Installs nothing
	@tests/tools check
	@$(BUILD) --output-sync $(SUITES:%=$(OUT)/tests/%/run) $(LIBRARY) $(EXAMPLES) check-mistakes
	@$(MAKE) -s -j4 --output-sync check-docs suites

suites: $(SUITES:%=test-%) ## Run only the GoogleTest suites; try FLAVOUR=sanitize or CXX=clang++

$(SUITES:%=test-%) test-browser: test-%: $(OUT)/tests/%/run
	@echo "tests/$*"
	@$< --gtest_brief=1 $(TEST_FLAGS)

test-examples: $(EXAMPLES)

test-browser: | chromium ## Try the timeline's page in Chromium

chromium: | $(filter setup,$(MAKECMDGOALS))
	@tests/tools check browser

check-docs: all ## Check the listings, outputs and links in the docs
	@tests/check-docs

check-mistakes: ## Check what the compiler says about learners' mistakes
	@tests/mistakes/check $(CXX)

lint: ## Run clang-format and clang-tidy on all the code, or on ARGS="folder ..."
	@tests/lint $(ARGS)

soak: ## Stress the library for a few minutes, under the sanitizers
	@$(BUILD) FLAVOUR=sanitize $(COMPILER)-sanitize/tests/soak/run
	@$(COMPILER)-sanitize/tests/soak/run $(TEST_FLAGS)

fuzz: ## Fuzz the Beanstalk reply parser with libFuzzer, for FUZZ_SECONDS=180
	@mkdir -p build/corpus
	@clang++ -std=c++20 -I. $(sanitize_flags) -O1 -fsanitize=fuzzer tests/fuzz/reply.cpp \
	  $(filter %/wire.cpp %/error.cpp,$(call sources_in,eventloop/beanstalk)) \
	  eventloop/support/*.cpp -o build/fuzz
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

# Reading the standard headers is half of the work of compiling a small program, so it is done once.
# The library's own headers are not precompiled: a change to one would cost more than it saves.
standard_headers := algorithm array chrono deque functional iostream list map memory optional \
                    sstream string system_error unordered_map vector
test_headers     := $(standard_headers) filesystem fstream random set thread gmock/gmock.h

$(OUT)/%_headers.hpp.gch:
	@mkdir -p $(@D)
	@echo "  precompile the $* headers" >&2
	@printf '#include <%s>\n' $($*_headers) >$(basename $@)
	@$(CXX) $(FLAGS) $(basename $@) -o $@

# The one prerequisite after a rule's | is its precompiled header.
COMPILE = mkdir -p $(@D) && $(CXX) -include $(basename $|) $(FLAGS) -I. -MMD -MP -c -o $@

# A program's own object goes last. Otherwise ASan names no file or line for a lambda in it.
LINK = mkdir -p $(@D) && $(CXX) $(FLAGS) $(filter-out $@.o,$(filter %.o,$^)) $(filter $@.o,$^) \
       $(filter %.a,$^) $(LDFLAGS) -pthread -o $@

define compile_folder
@echo "  compile $*/" >&2
@mkdir -p $(@D)
@printf '#include "%s"\n' $(call sources_in,$*) >$(@:.o=.cpp)
@$(COMPILE) $(AS_ONE) $(@:.o=.cpp)
endef

# Debug info says eventloop/core/event.cpp, not ./eventloop/core/event.cpp. And g++ takes a file
# that is included for a header, in which an anonymous namespace would be a mistake.
AS_ONE := -ffile-prefix-map=./= -Wno-subobject-linkage -Wno-unknown-warning-option

$(OUT)/%.o: %.cpp | $(OUT)/standard_headers.hpp.gch
	@echo "  compile $<" >&2
	@$(COMPILE) $<

$(call folders,*): $(OUT)/%.o: $$(call sources_in,$$*) | $(OUT)/standard_headers.hpp.gch
	$(compile_folder)

TEST_OBJECTS := $(patsubst %,$(OUT)/tests/%.o,support $(ALL_SUITES))

$(TEST_OBJECTS): $(OUT)/%.o: $$(call sources_in,$$*) | $(OUT)/test_headers.hpp.gch
	$(compile_folder)

$(LIBRARY): $(BASE) $(call folders,process net daemon beanstalk)
	@rm -f $@
	@$(AR) rcs $@ $(filter %.o,$^)

$(PROGRAMS): %: %.o $(BASE)
	@$(LINK)

# Debian's GoogleTest is built for libstdc++, so for libc++ it is compiled from Debian's source.
ifeq ($(FLAVOUR),libcxx)
$(ALL_SUITES:%=$(OUT)/tests/%/run): $(OUT)/gtest-all.o $(OUT)/gmock-all.o
else
GOOGLETEST := -lgmock -lgtest
endif

$(OUT)/g%-all.o: /usr/src/googletest/google%/src
	@mkdir -p $(@D)
	@$(CXX) $(FLAGS) -w -I$(<D) -c $</g$*-all.cc -o $@

# A suite needs the programs that it asks for with built("...").
built_by = $(addprefix $(OUT)/,$(shell grep -rohP 'built\("\K[\w/]+(?="\))' tests/$(1)))

$(OUT)/tests/%/run: $(OUT)/tests/%.o $(OUT)/tests/support.o $(BASE) $(call folders,process net) \
    | $$(call built_by,$$*)
	@$(LINK) $(GOOGLETEST)

$(patsubst %,$(OUT)/tests/%/run,$(filter-out core events process net,$(ALL_SUITES))): $(LIBRARY)

# A program waits only for the folders that it uses: those whose path or types it names, itself or
# in a header beside it.
names_in = eventloop/$(1) \
  $(shell grep -ohsP '^(class|struct|enum class) \K\w+\b(?!;)' eventloop/$(1)/*.hpp)
mention  = $(shell grep -rlwF $(1:%=-e %) --include='*.$(2)' examples tests/programs)
users    = $(filter $(PROGRAMS), \
  $(call programs,$(call mention,$(1) $(notdir $(call mention,$(1),hpp)),cpp)))

$(call users,$(call names_in,process)): $(call folders,process)
$(call users,$(call names_in,net)):     $(call folders,process net)
$(call users,eventloop/daemon):         $(call folders,process daemon)
$(call users,eventloop/beanstalk):      $(call folders,process net beanstalk)

# The soak test stands between the library and these calls, to interrupt them and cut them short.
$(OUT)/tests/soak/run: private LDFLAGS += $(patsubst %,-Xlinker --wrap=%,read write recv send poll epoll_wait preadv2 waitid)

$(OUT)/tests/bench/bench: $(call objects,tests/bench/*.cpp tests/support/server.cpp) $(LIBRARY)
	@$(LINK)

$(OUT)/tests/bench/lib%: $(OUT)/tests/bench/peers/lib%.o
	@$(LINK) -l$*

-include $(shell find $(OUT) -name '*.d' 2>/dev/null)
