# The timeline's targets. The Makefile includes this.

TIMELINE := $(OUT)/examples/timeline/timeline

.PHONY: timeline
timeline: ## Draw a run of EXAMPLE=name as build/name.html and build/name.svg
	@$(BUILD) $(if $(CHOSEN),$(CHOSEN).watched $(TIMELINE) $(if $(UNLUCKY),$(UNLUCKY_SO)),chosen)
	@$(TIMELINE) build/$(notdir $(CHOSEN)) $(CHOSEN).watched $(ARGS)

# The tool looks beside itself for the probe and for the page's files.
page_files := $(addprefix $(OUT)/,$(wildcard $(addprefix examples/timeline/*.,html css js)))

$(TIMELINE): $(OUT)/examples/timeline.o $(BASE) | $(OUT)/examples/timeline/probe.so $(page_files)
	@$(LINK)

$(OUT)/examples/timeline.o: $(OUT)/%.o: $$(call sources_in,$$*) | $(OUT)/standard_headers.hpp.gch
	$(compile_folder)

$(page_files): $(OUT)/%: %
	@install -D -m 644 $< $@

# Without the flavour's flags: it is loaded into children too, which have no sanitizer. But it must
# have the program's standard library, whose std::cout it listens to.
$(OUT)/examples/timeline/probe.so: examples/timeline/probe/probe.cpp eventloop/support/text.cpp
	@echo "  compile $<" >&2
	@mkdir -p $(@D)
	@$(CXX) $(filter-out $($(FLAVOUR)_flags),$(FLAGS)) $(filter -stdlib=%,$(FLAGS)) \
	  -O1 -I. -MMD -MP -fPIC -shared eventloop/support/text.cpp $< -o $@

# A second build of a program, in which each of its functions tells the probe that it is called.
# Only g++ can leave out the functions of headers, which merely cost time.
watch_flags = -O0 -g $(if $(findstring clang,$(shell $(CXX) --version)), \
  -finstrument-functions-after-inlining, \
  -finstrument-functions -finstrument-functions-exclude-file-list=/include/$(comma)eventloop/)
comma := ,

$(OUT)/%.watched.o: %.cpp
	@echo "  compile $<, to be watched" >&2
	@mkdir -p $(@D)
	@$(CXX) $(FLAGS) $(watch_flags) -I. -MMD -MP -c $< -o $@

$(OUT)/%.watched: $(OUT)/%.watched.o $(LIBRARY)
	@$(LINK)

all: $(TIMELINE)

$(OUT)/tests/browser/run: | $(OUT)/examples/many_commands.watched $(OUT)/examples/unlucky/unlucky.so
$(OUT)/tests/examples/run $(OUT)/tests/browser/run: | $(TIMELINE) $(OUT)/tests/programs/drawn.watched \
    $(patsubst %,$(OUT)/examples/%.watched,tour blocked_loop nested_loops coroutines)
