# The timeline's targets. The Makefile includes this.

TIMELINE := $(OUT)/examples/timeline/timeline

.PHONY: timeline

timeline: chosen ## Draw a run of EXAMPLE=name as build/name.html and build/name.svg
	@$(BUILD) $(TIMELINE)
	@$(TIMELINE) build/$(notdir $(CHOSEN)) $(CHOSEN) $(ARGS)

$(TIMELINE): $(call objects,examples/timeline/*.cpp) $(BASE) $(call folders,process)
	@$(LINK)

test-examples test-browser: $(TIMELINE)
