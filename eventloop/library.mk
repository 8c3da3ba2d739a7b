# How anything is compiled and linked, the library itself, and its packaging.

.SECONDARY:
.SECONDEXPANSION:
.DELETE_ON_ERROR:

# ---- From the names of sources to those of what is built

objects  = $(patsubst %.cpp,$(OUT)/%.o,$(wildcard $(1)))
programs = $(patsubst %.cpp,$(OUT)/%,$(wildcard $(1)))

# A folder's files are compiled as one, so that the headers that they share are read once.
sources_in = $(filter-out $(REPLACED),$(sort $(wildcard $(1)/*.cpp)))
folders    = $(patsubst %/,$(OUT)/%.o,$(wildcard $(1:%=eventloop/%/)))

# REPLACED and MY_CORE are empty unless LOOP=mine.
CORE    := $(call folders,core) $(MY_CORE)
BASE    := $(call folders,$(BASE_FOLDERS)) $(MY_CORE)
LIBRARY := $(OUT)/libeventloop.a

# ---- Compiling and linking

# Reading the standard headers is half of the work of compiling a small program, so it is done once.
# The library's own headers are not precompiled: a change to one would cost more than it saves.
standard_headers := algorithm array chrono deque functional iostream list map memory optional \
                    sstream string system_error unordered_map vector

$(OUT)/%_headers.hpp.gch:
	@mkdir -p $(@D)
	@echo "  precompile the $* headers" >&2
	@printf '#include <%s>\n' $($*_headers) >$(basename $@)
	@$(CXX) $(FLAGS) $(basename $@) -o $@

# The one prerequisite after a rule's | is its precompiled header.
COMPILE = mkdir -p $(@D) && $(CXX) -include $(basename $|) $(FLAGS) -I. -MMD -MP -c -o $@

# $(call link,PROGRAM,OBJECT). The program's own object goes last, even after what it takes from the
# library. Otherwise ASan names no file or line for a lambda in it.
link = mkdir -p $(@D) && $(CXX) $(FLAGS) $(filter-out $(2),$(filter %.o,$^)) \
       $(foreach own,$(filter $(2),$^),$(call taken_from_library,$(own)) $(own)) \
       $(filter %.a,$^) $(LDFLAGS) -pthread -o $(1)
LINK = $(call link,$@,$@.o)

taken_from_library = $(if $(and $(filter sanitize,$(FLAVOUR)),$(filter %.a,$^)), \
  $$(nm -u $(1) | awk '/eventloop/ { print "-u", $$2 }') $(filter %.a,$^))

define compile_folder
@echo "  compile $*/" >&2
@mkdir -p $(@D)
@printf '#include "%s"\n' $(call sources_in,$*) >$(@:.o=.cpp)
@$(COMPILE) $(AS_ONE) $(@:.o=.cpp)
endef

# Debug info says eventloop/core/event.cpp, not ./eventloop/core/event.cpp. And g++ takes a file
# that is included for a header, in which an anonymous namespace would be a mistake.
AS_ONE := -ffile-prefix-map=./= -Wno-subobject-linkage -Wno-unknown-warning-option

$(OUT)/%.o: %.cpp | $(OUT)/standard_headers.hpp.gch
	@echo "  compile $<" >&2
	@$(COMPILE) $<

$(call folders,*): $(OUT)/%.o: $$(call sources_in,$$*) | $(OUT)/standard_headers.hpp.gch
	$(compile_folder)

$(LIBRARY): $(call folders,$(ALL_FOLDERS)) $(MY_CORE)
	@rm -f $@
	@$(AR) rcs $@ $(filter %.o,$^)

# The compiler's own lists of which object needs which headers. Those of learners' folders are
# left to mine.mk, which reads only one folder's.
-include $(shell find $(OUT) -name copies -prune -o -name '*.d' -print 2>/dev/null)

# ---- Packaging

PREFIX ?= /usr/local

.PHONY: install uninstall dist

install: ## Install the headers, an optimised library and eventloop.pc under PREFIX (and DESTDIR)
	@$(BUILD) FLAVOUR=release $(RELEASE)/libeventloop.a
	@for header in eventloop/*.hpp eventloop/*/*.hpp; do \
	  install -D -m 644 $$header "$(DESTDIR)$(PREFIX)/include/$$header" || exit; done
	@install -D -m 644 $(RELEASE)/libeventloop.a "$(DESTDIR)$(PREFIX)/lib/libeventloop.a"
	@{ realpath -ms "$(PREFIX)" | sed 's/ /\\ /g; s/^/prefix=/'; echo "Version: $(VERSION)"; \
	  cat eventloop/eventloop.pc.in; } >build/eventloop.pc
	@install -D -m 644 build/eventloop.pc "$(DESTDIR)$(PREFIX)/lib/pkgconfig/eventloop.pc"

uninstall: ## Remove what install put under PREFIX
	@cd "$(DESTDIR)$(PREFIX)" && rm -rf include/eventloop lib/libeventloop.a lib/pkgconfig/eventloop.pc

dist: ## Write build/eventloop-VERSION.tar.gz from the last commit
	@mkdir -p build
	@git archive --prefix=eventloop-$(VERSION)/ -o build/eventloop-$(VERSION).tar.gz HEAD
