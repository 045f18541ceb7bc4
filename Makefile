# vegasim. `make help` lists the targets. The rules of each area are in mk/.

VERSION := 0.1.0
SOVERSION := 0

# SANITIZE=address,undefined or SANITIZE=thread builds into a folder of its own.
comma := ,
BUILD ?= build$(if $(SANITIZE),/sanitize-$(subst $(comma),-,$(SANITIZE)))

CFLAGS ?= -O2 -g
WARNINGS := -Wall -Wextra -Wconversion -Wshadow -Wstrict-prototypes -Werror
PACKAGES := hwloc ck libelf libdw msgpack inih jansson libxxhash libzstd

# Results must not depend on the host's floating point: no contraction, no fast maths.
LANGUAGE := -std=gnu11 -D_GNU_SOURCE -I. -ffp-contract=off -fno-math-errno -fno-strict-aliasing \
	$(shell pkg-config --silence-errors --cflags $(PACKAGES) 2>/dev/null)

# Without this flag, a prefetch for writing only shares the line. Older processors ignore it.
IS_X86 := $(findstring x86_64,$(shell $(CC) -dumpmachine 2>/dev/null))
LANGUAGE += $(if $(IS_X86),-mprfchw)

SANITIZER_FLAGS := $(if $(SANITIZE),-fsanitize=$(SANITIZE) -fno-sanitize-recover=all)

# Each step prints a short line, or with V=1 its command. `make --silent` prints neither.
IS_SILENT := $(findstring s,$(firstword -$(MAKEFLAGS)))
announce = $(if $(V),,@$(if $(IS_SILENT),,printf '  %-5s %s\n' $(1) $(2);))

COMPILE = $(call announce,CC,$<) $(CC) $(LANGUAGE) $(WARNINGS) -pthread -fPIC -fvisibility=hidden $(SANITIZER_FLAGS) \
	$(CPPFLAGS) $(CFLAGS) $(FILE_FLAGS) -MMD -MP
LINK = $(call announce,LD,$@) $(CC) -pthread $(SANITIZER_FLAGS) $(CFLAGS) $(LDFLAGS)
PACK = $(call announce,AR,$@) rm -f $@ && $(AR) rcsT

# A file named *.multi.c is compiled once for each version; see base/host_vectors.h.
HOST_VERSIONS := portable $(if $(IS_X86),avx2)
AVX2_FLAGS := -DBUILT_FOR_AVX2 -mavx2 -mfma -mf16c -mbmi -mbmi2 -mlzcnt -mpopcnt

# And these once more.
OPCODE_TABLES := $(addprefix cu/isa/vector/,compare.multi.c float.multi.c integer.multi.c)
AVX512_FLAGS := $(AVX2_FLAGS) -DBUILT_FOR_AVX512 -mavx512bw -mavx512dq -mavx512vl
AVX512_SOURCES := $(if $(IS_X86),$(OPCODE_TABLES))

# $(call sources_in,FOLDERS) and $(call objects_of,SOURCES)
sources_in = $(sort $(shell find $(1) -name '*.c' 2>/dev/null))
objects_of = $(patsubst %.c,$(BUILD)/obj/%.o,$(filter-out %.multi.c,$(1))) \
	$(foreach version,$(HOST_VERSIONS),$(patsubst %.c,$(BUILD)/obj/%.$(version).o,$(filter %.multi.c,$(1)))) \
	$(patsubst %.c,$(BUILD)/obj/%.avx512.o,$(filter $(AVX512_SOURCES),$(1)))

SOURCE_FOLDERS := base sync mem cu engine host

.PHONY: all clean help
.DELETE_ON_ERROR:
all: ## build the program and its libraries into build/

$(BUILD)/obj/%.o: %.c
	@mkdir -p $(@D)
	$(COMPILE) -c $< -o $@

$(BUILD)/obj/%.portable.o: %.c
	@mkdir -p $(@D)
	$(COMPILE) -c $< -o $@

$(BUILD)/obj/%.avx2.o: %.c
	@mkdir -p $(@D)
	$(COMPILE) $(AVX2_FLAGS) -c $< -o $@

$(BUILD)/obj/%.avx512.o: %.c
	@mkdir -p $(@D)
	$(COMPILE) $(AVX512_FLAGS) -c $< -o $@

# The library comes first and the tests last, since the others use the one and add to the other.
include mk/library.mk $(filter-out mk/library.mk mk/test.mk,$(sort $(wildcard mk/*.mk))) mk/test.mk

clean: ## remove everything that was built
	rm -rf build

help: ## list these targets
	@grep -hE '^[a-z0-9-]+:.*## ' Makefile mk/*.mk | sed -E 's/:.*## /\t/' | sort | expand -t 22

-include $(shell find $(BUILD)/obj -name '*.d' 2>/dev/null)
