# The exercises' targets. The Makefile includes this.

PUZZLES   := $(call programs,examples/exercises/*.cpp)
SOLUTIONS := $(call programs,examples/exercises/solutions/*.cpp)
RUNNABLE  += $(PUZZLES)
PROGRAMS  += $(SOLUTIONS)

.PHONY: exercise check-exercises

exercise: ## Check your exercises, up to the first that is unsolved
	@BUILD="$(MAKE) -s $(JOBS)" examples/exercises/check $(OUT)

check-exercises: ## Check that each exercise fails as shipped, and that its solution passes
	@$(BUILD) $(PUZZLES) $(SOLUTIONS)
	@BUILD="$(MAKE) -s $(JOBS)" examples/exercises/check $(OUT) --as-shipped
