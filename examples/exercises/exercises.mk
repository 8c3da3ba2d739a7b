# The exercises' targets. The Makefile includes this.

PUZZLES   := $(call programs,examples/exercises/*.cpp)
SOLUTIONS := $(call programs,examples/exercises/solutions/*.cpp)
ANSWERS   := $(subst /solutions/,/answers/,$(SOLUTIONS))
RUNNABLE  += $(PUZZLES)
PROGRAMS  += $(SOLUTIONS)

WITH_PROCESS += 11_deadlock 12_crash_loop
WITH_NET     += 14_key_value

ONLY_THIS := $(if $(filter command line,$(origin EXAMPLE)),$(EXAMPLE))

.PHONY: exercise hint check-exercises

exercise: ## Check your exercises, up to the first that is unsolved; or only EXAMPLE=name
	@BUILD="$(MAKE) -s $(JOBS)" examples/exercises/check exercise $(OUT) $(ONLY_THIS)

hint: ## Give one more hint for that exercise
	@BUILD="$(MAKE) -s $(JOBS)" examples/exercises/check hint $(OUT) $(ONLY_THIS)

check-exercises: ## Check that the exercises refuse wrong answers, and accept right ones
	@BUILD="$(MAKE) -s $(JOBS)" examples/exercises/check-answers $(OUT) $(ONLY_THIS)

# check-answers writes these sources. A wrong answer may well deserve a warning, so they are off.
$(ANSWERS:=.o): %.o: %.cpp | $(OUT)/standard_headers.hpp.gch
	@echo "  compile the answers to $(notdir $*)" >&2
	@$(COMPILE) -w -Iexamples/exercises/solutions $<

$(ANSWERS): %: %.o $(LIBRARY)
	@$(LINK)
