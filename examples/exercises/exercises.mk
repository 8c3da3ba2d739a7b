# The exercises' targets: see README.md.

EXERCISES := $(basename $(notdir $(wildcard examples/exercises/checks/[0-9]*.hpp)))
SHIPPED   := $(call programs,examples/exercises/*.cpp)
SOLUTIONS := $(call programs,examples/exercises/solutions/*.cpp)
ANSWERS   := $(subst /solutions/,/answers/,$(SOLUTIONS))
PROGRAMS  += $(SOLUTIONS) $(ANSWERS)

# The learner's come first, so EXAMPLE=03_loop means theirs.
RUNNABLE += $(EXERCISES:%=$(MY_OUT)/exercises/%) $(SHIPPED)

WITH_PROCESS += 11_deadlock 12_crash_loop
WITH_NET     += 14_key_value

THIS_EXERCISE := $(filter $(EXERCISES),$(notdir $(EXAMPLE:.cpp=)))
ifneq ($(THIS_EXERCISE),)
  $(shell $(CLASSROOM)/open-exercises $(QUOTED_MINE) $(THIS_EXERCISE) && \
          $(CLASSROOM)/copy $(QUOTED_MINE)/exercises $(MY_COPY)/exercises)
  $(if $(filter 0,$(.SHELLSTATUS)),,$(error There is no exercise to build))
endif

# An exercise includes its check from here, wherever the learner's file is.
$(MY_OUT)/exercises/%.o: private FLAGS += -iquote examples/exercises

ONLY_THIS := $(if $(filter command line,$(origin EXAMPLE)),$(EXAMPLE))

.PHONY: exercise check-exercises

exercise: working-on-exercises ## Check your exercises, up to the first that is unsolved; or only EXAMPLE=name
	@BUILD="$(MAKE) -s $(JOBS)" examples/exercises/check "$$MINE" $(MY_OUT) $(ONLY_THIS)

check-exercises: ## Check that the exercises refuse wrong answers, and accept right ones
	@BUILD="$(MAKE) -s $(JOBS) EXAMPLE=" examples/exercises/check-answers $(OUT) $(ONLY_THIS)

# check-answers writes these sources. A wrong answer may well deserve a warning, so they are off.
$(ANSWERS:=.o): %.o: %.cpp | $(OUT)/standard_headers.hpp.gch
	@echo "  compile the answers to $(notdir $*)" >&2
	@$(COMPILE) -w -Iexamples/exercises/solutions $<
