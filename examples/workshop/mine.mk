# The learner's folder, MINE, and LOOP=mine, which builds anything on the loop that is in it.

MINE      ?= examples/workshop/mine
CLASSROOM := examples/workshop/classroom

# The name is text, whatever is in it. So recipes say "$$MINE", and no rule has it in a file's name.
override MINE := $(value MINE)
export MINE
QUOTED_MINE := '$(subst ','\'',$(MINE))'

# Each folder has its own copy, which is what is compiled, and its own notes and objects.
MY_KEY   := $(shell printf %s $(QUOTED_MINE) | md5sum | cut -c -12)
MY_COPY  := build/copies/$(MY_KEY)
MY_NOTES := build/notes/$(MY_KEY)
MY_OUT    = $(OUT)/$(MY_COPY)
export MY_NOTES

ifeq ($(LOOP),mine)
  $(shell MY_NOTES=$(MY_NOTES) $(CLASSROOM)/open-loop $(QUOTED_MINE) && \
          $(CLASSROOM)/copy $(QUOTED_MINE) $(MY_COPY))
  $(if $(filter 0,$(.SHELLSTATUS)),,$(error There is no loop to build))
  SUFFIX   := -mine
  REPLACED := $(patsubst %,eventloop/core/%.cpp,event_loop timer_queue poller)
  MY_LOOP  := $(patsubst $(MY_COPY)/%.cpp,$(MY_OUT)/%.o,$(wildcard $(MY_COPY)/*.cpp))
  MY_CORE  := $(MY_LOOP) $(OUT)/whose-loop
  # That file changes when another folder is named, so that the examples are linked again.
  $(shell mkdir -p $(OUT); grep -qsx $(MY_KEY) $(OUT)/whose-loop || echo $(MY_KEY) >$(OUT)/whose-loop)
else ifneq ($(LOOP),)
  $(error Write LOOP=mine for your own loop, or leave it out for the library's)
endif

$(MY_LOOP): private FLAGS += -Wno-unused-parameter

$(MY_OUT)/%.o: $(MY_COPY)/%.cpp | $(OUT)/standard_headers.hpp.gch
	@printf '  compile %s\n' "$${MINE%/}/$*.cpp" >&2
	@$(COMPILE) $<

-include $(wildcard $(MY_OUT)/*.d $(MY_OUT)/*/*.d)
