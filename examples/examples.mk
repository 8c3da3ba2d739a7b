# The examples. Any .cpp file in this folder is one, and may use all of the library.

EXAMPLES := $(call programs,examples/*.cpp examples/tutorial/*.cpp)
RUNNABLE := $(EXAMPLES)
PROGRAMS  = $(RUNNABLE)
CHOSEN    = $(firstword $(filter %/$(EXAMPLE:.cpp=),$(RUNNABLE)))

# These lists only save time: see `chosen`, below.
WITH_PROCESS := backoff child_process conversation many_commands nested_loops orphans \
                pipeline procfile readme slow_computation three_commands tour
WITH_NET     := chat_server echo_server stream_server talk
WITH_TASKS   := coroutines http_server mini_redis retry worker_pool

# The folders here bring their own targets. They may add to the lists above: RUNNABLE is what
# EXAMPLE= can name, and PROGRAMS is all that is linked from one file and the library.
include $(filter-out %/mine.mk,$(wildcard examples/*/*.mk examples/workshop/*/*.mk))

$(PROGRAMS): %: %.o $(LIBRARY)
	@$(LINK)

.PHONY: check-redis
check-redis: ## Try mini_redis with the real redis-cli and redis-benchmark (redis-tools)
	@$(BUILD) $(OUT)/examples/mini_redis
	@tests/examples/check-redis $(OUT)/examples/mini_redis

# Nobody should wait for folders that their example does not use. So it is first linked with the
# base and what the lists add. Only if that fails is the whole library built.
.PHONY: chosen
chosen:
	@$(if $(CHOSEN),,$(error No example is named $(EXAMPLE). Try: $(notdir $(EXAMPLES))))
	@$(BUILD) $(CHOSEN).first-try
	+@grep -qx linked $(CHOSEN).first-try || $(MAKE) -s $(JOBS) $(CHOSEN)

listed_folders = $(if $(filter $(1),$(WITH_PROCESS) $(WITH_NET)),process) \
                 $(if $(filter $(1),$(WITH_NET)),net) \
                 $(if $(filter $(1),$(WITH_TASKS)),process net coroutines)

# The program is moved into place, because another command may be about to run the old one.
$(RUNNABLE:=.first-try): %.first-try: %.o $(BASE) $$(call folders,$$(call listed_folders,$$(*F)))
	@if $(call link,$*.new,$<) 2>/dev/null; then mv $*.new $* && echo linked; fi >$@
