# The learner's folder, MINE, and LOOP=mine, which builds anything on the loop that is in it.

MINE ?= examples/workshop/mine

# The name is text, whatever is in it. So recipes say "$$MINE", and no rule has it in a file's name.
override MINE := $(value MINE)
export MINE
QUOTED_MINE := '$(subst ','\'',$(MINE))'

# Each folder has its own copy, which is what is compiled, and its own objects.
MY_KEY  := $(firstword $(shell echo $(QUOTED_MINE) | md5sum))
MY_COPY := build/copies/$(MY_KEY)
MY_OUT   = build/mine/$(MY_KEY)/$(notdir $(OUT))

ifeq ($(LOOP),mine)
  $(shell examples/workshop/classroom/open-loop $(QUOTED_MINE) && \
          examples/workshop/classroom/copy $(QUOTED_MINE) $(MY_COPY))
  $(if $(filter 0,$(.SHELLSTATUS)),,$(error There is no loop to build))
  SUFFIX   := -mine
  REPLACED := $(patsubst %,eventloop/core/%.cpp,event_loop timer_queue poller)
  MY_LOOP  := $(patsubst $(MY_COPY)/%.cpp,$(MY_OUT)/%.o,$(wildcard $(MY_COPY)/*.cpp))
  MY_CORE  := $(MY_LOOP) $(OUT)/whose-loop
else ifneq ($(LOOP),)
  $(error Write LOOP=mine for your own loop, or leave it out for the library's)
endif

$(MY_LOOP): private FLAGS += -Wno-unused-parameter

$(MY_OUT)/%.o: $(MY_COPY)/%.cpp | $(OUT)/standard_headers.hpp.gch
	@printf '  compile %s\n' "$${MINE%/}/$*.cpp" >&2
	@$(COMPILE) $<

# It changes when another folder is named, so that the examples are linked again.
$(OUT)/whose-loop: always
	@mkdir -p $(@D)
	@grep -qsx $(MY_KEY) $@ || echo $(MY_KEY) >$@

.PHONY: always

-include $(wildcard $(MY_OUT)/*.d $(MY_OUT)/*/*.d)
