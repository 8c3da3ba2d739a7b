# The workshop's second part: see README.md.

PART_TWO := examples/workshop/events
RUNNABLE += $(call programs,$(PART_TWO)/programs/*.cpp)

.PHONY: workshop2 foreman check-workshop2 workshop2-files

workshop2 foreman check-workshop2: export CXX := $(CXX)

workshop2: workshop2-files ## Check your own events, up to the first stage that is unsolved; or STAGE=n
	@$(PART_TWO)/check "$$MINE" "$$STAGE"

foreman: workshop2-files $(if $(UNLUCKY),$$(UNLUCKY_SO)) ## Run your own foreman, on our Procfile or on ARGS=path
	@program=$$($(PART_TWO)/build "$$MINE" 8_foreman.cpp) && exec $(WITH_LUCK) $$program $(or $(ARGS),$(PART_TWO)/Procfile)

workshop2-files:
	@$(PART_TWO)/begin "$$MINE"

check-workshop2: ## Check that each stage fails as shipped, passes when solved, and refuses wrong answers
	@$(PART_TWO)/check-stages

check-docs: $(call programs,$(PART_TWO)/programs/*.cpp)
