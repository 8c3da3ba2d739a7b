# Bad luck on purpose: see README.md.

UNLUCKY_SO := $(OUT)/examples/unlucky/unlucky.so
UNLUCKY_O  := $(OUT)/examples/unlucky/unlucky.o

# What goes before a program's name, to run it with the seed UNLUCKY=n.
ifneq ($(UNLUCKY),)
  export UNLUCKY_SEED := $(UNLUCKY)
  WITH_LUCK := env LD_PRELOAD=$(UNLUCKY_SO)
  override GDB_FLAGS := -iex 'set exec-wrapper $(WITH_LUCK)' $(GDB_FLAGS)
  run debug: $(UNLUCKY_SO)
endif

.PHONY: unlucky check-unlucky

unlucky: chosen $(UNLUCKY_SO) ## Try EXAMPLE=name with twenty seeds of bad luck; UNLUCKY=7 runs one
	@examples/unlucky/try-seeds $(UNLUCKY_SO) $(CHOSEN) $(ARGS)

check-unlucky: ## Run the examples' tests with bad luck
	@$(BUILD) $(UNLUCKY_SO) $(EXAMPLES) $(OUT)/tests/examples/run
	@examples/unlucky/check-examples $(UNLUCKY_SO) $(OUT)/tests/examples/run

# Without the flavour's flags, for the sanitizers are the program's to load.
$(UNLUCKY_SO): $(wildcard examples/unlucky/*.?pp)
	@echo "  compile examples/unlucky/" >&2
	@mkdir -p $(@D)
	@$(CXX) $(filter-out $($(FLAVOUR)_flags),$(FLAGS)) $(filter -stdlib=%,$(FLAGS)) \
	  -fPIC -shared $(filter %.cpp,$^) -ldl -o $@

$(OUT)/tests/unlucky/run: $(UNLUCKY_O) | $(UNLUCKY_SO)
check-docs: $(UNLUCKY_SO)
