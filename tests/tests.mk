# The tests' targets: see README.md.

libcxx_flags   := -O0 -stdlib=libc++
coverage_flags := -O0 --coverage -include tests/support/coverage.hpp

ALL_SUITES := $(sort $(patsubst tests/%/,%,$(dir $(wildcard tests/*/*_test.cpp))))
SUITES     := $(filter-out browser soak,$(ALL_SUITES))

.PHONY: setup test suites $(SUITES:%=test-%) test-browser chromium check-docs check-mistakes \
        lint soak fuzz coverage bench bench-peers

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
	@$(BUILD) FLAVOUR=release $(BENCH_PROGRAMS)
	@$(RELEASE)/tests/bench/bench $(ARGS)

bench-peers: ## The same, beside libuv, libev and Asio too (libuv1-dev, libev-dev, libasio-dev)
	@$(BUILD) FLAVOUR=release $(BENCH_PROGRAMS) $(PEERS:%=$(RELEASE)/tests/bench/%)
	@for peer in $(filter-out $(PEERS),libuv libev asio); do \
	  echo "$$peer: left out, because its headers are not installed"; done
	@$(RELEASE)/tests/bench/bench $(PEERS:%=--peer=$(RELEASE)/tests/bench/%) $(ARGS)

BENCH_PROGRAMS = $(RELEASE)/tests/bench/bench $(RELEASE)/examples/mini_redis

installed = $(shell $(CXX) $(CXXFLAGS) -E -x c++ -include $(1) /dev/null >/dev/null 2>&1 && echo $(2))
PEERS = $(call installed,uv.h,libuv) $(call installed,ev.h,libev) \
        $(call installed,asio/version.hpp,asio)

# ---- How the tests are built

test_headers := $(standard_headers) filesystem fstream random set thread gmock/gmock.h

TEST_OBJECTS := $(patsubst %,$(OUT)/tests/%.o,support $(ALL_SUITES))

$(TEST_OBJECTS): $(OUT)/%.o: $$(call sources_in,$$*) | $(OUT)/test_headers.hpp.gch
	$(compile_folder)

$(call programs,tests/programs/*.cpp): %: %.o $(LIBRARY)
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

$(OUT)/tests/endings/run: $(OUT)/examples/unlucky/unlucky.o

# The soak test stands between the library and these calls, to interrupt them and cut them short.
$(OUT)/tests/soak/run: private LDFLAGS += $(patsubst %,-Xlinker --wrap=%,read write recv send poll epoll_wait preadv2 waitid)

$(OUT)/tests/bench/bench: $(call objects,tests/bench/*.cpp tests/support/server.cpp) $(LIBRARY)
	@$(LINK)

$(OUT)/tests/bench/lib%: $(OUT)/tests/bench/peers/lib%.o
	@$(LINK) -l$*

$(OUT)/tests/bench/asio: $(OUT)/tests/bench/peers/asio.o
	@$(LINK)
