# The workshop's targets: see README.md.

RUNNABLE += $(call programs,examples/workshop/programs/*.cpp)

# Unoptimised, because compiling is most of the wait.
workshop_flags := -O0 -g1 -fsanitize=address,undefined -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS

.PHONY: workshop workshop-check workshop-solution workshop-race check-workshop

workshop: working-on-1 workshop-check ## Check your own loop, up to the first stage that is unsolved; or STAGE=n
	@$(MY_CHECK) "$$MINE" $(MY_NOTES) "$$STAGE"

workshop-check:
	@$(BUILD) LOOP=mine FLAVOUR=workshop $(MY_CHECK)

workshop-solution: ## Show what STAGE=n adds to the stage before
	@$(if $(filter 1 2 3 4 5 6 7 8 9,$(STAGE)),,$(error Say which: STAGE=1 to STAGE=9))
	@examples/workshop/lay-out $$(($(STAGE) - 1)) build/before
	@examples/workshop/lay-out $(STAGE) build/after
	@diff -ru build/before build/after || true

workshop-race: ## Time your own loop beside the library's
	@$(BUILD) LOOP=mine FLAVOUR=release $(MY_BUILD)-release/$(RACE)
	@$(BUILD) LOOP= FLAVOUR=release $(OUR_BUILD)-release/$(RACE)
	@$(MY_BUILD)-release/$(RACE) >build/race-mine
	@$(OUR_BUILD)-release/$(RACE) | awk 'BEGIN { print "  yours    ours" } \
	  { getline mine <"build/race-mine"; ours = $$1; $$1 = ""; printf "%7d %7d %s\n", mine, ours, $$0 }'

check-workshop: ## Check that each stage fails before its solution and passes after, and more
	+@examples/workshop/check-stages

OUR_BUILD := build/$(notdir $(lastword $(CXX)))
MY_BUILD  := $(OUR_BUILD)-mine
MY_CHECK  := $(MY_BUILD)-workshop/$(MY_COPY)/check
RACE      := examples/workshop/programs/race

$(OUT)/examples/workshop/checks.o: $(OUT)/%.o: $$(call sources_in,$$*) | $(OUT)/standard_headers.hpp.gch
	$(compile_folder)

# The checks stand between the loop and these calls: see checks/kernel.hpp.
$(MY_OUT)/check: private LDFLAGS += -Wl,--wrap=poll,--wrap=epoll_ctl,--wrap=epoll_wait,--wrap=epoll_pwait
$(MY_OUT)/check: $(OUT)/examples/workshop/checks.o $(call folders,support core) $(MY_LOOP)
	@$(LINK)
