# Objects go under build/VARIANT, and the program to ./postperf. docs/testing.md lists the targets.

VERSION := 0.2.0
VARIANT ?= release
BUILD := build/$(VARIANT)
GENERATED := build/generated
CFLAGS ?= -O2 -g
PKG_CONFIG ?= pkg-config
NEED := CC='$(CC)' PKG_CONFIG='$(PKG_CONFIG)' sh analyzer/packaging/need.sh

# For the targets that call make again: use every core unless the caller chose a number.
JOBS = $(if $(filter -j%,$(MAKEFLAGS)),,-j$(shell nproc))
MAKEFLAGS += --no-print-directory --no-builtin-rules

# -Og and line tables alone compile in half the time of -O1 -g, and the reports are as good.
SANITIZE := -Og -g1 -fno-omit-frame-pointer -fno-sanitize-recover=all
FLAGS_release := -fPIC -fvisibility=hidden
FLAGS_asan := $(SANITIZE) -fsanitize=address,undefined
FLAGS_tsan := $(SANITIZE) -fsanitize=thread
FLAGS_fuzz := $(FLAGS_asan) -O1 -fsanitize=fuzzer-no-link -DWITH_LIBFUZZER
ifndef FLAGS_$(VARIANT)
$(error VARIANT is release, asan, tsan or fuzz, not '$(VARIANT)')
endif

# Without libiberty, C++ and Rust names stay mangled. LIBIBERTY=no leaves it out.
LIBIBERTY ?= $(shell $(CC) $(CPPFLAGS) -E -include libiberty/demangle.h -xc /dev/null \
	>/dev/null 2>&1 && echo yes)
ifeq ($(LIBIBERTY),yes)
OPTIONAL_FLAGS := -DHAVE_LIBIBERTY
OPTIONAL_LIBS := -liberty
endif

PACKAGES := libelf libdw capstone libzstd liblzma liblz4 zlib libxxhash nettle libarchive jansson libbpf libseccomp ncursesw
PACKAGE_FLAGS := $(patsubst -I%,-isystem %,$(shell $(PKG_CONFIG) --cflags $(PACKAGES) 2>/dev/null))
PACKAGE_LIBS := $(shell $(PKG_CONFIG) --libs $(PACKAGES) 2>/dev/null)
WARNINGS := -Wall -Wextra -Wshadow -Wconversion -Wvla -Wstrict-prototypes -Wmissing-prototypes \
	-Wno-missing-field-initializers $(if $(WERROR),-Werror)
SOURCE_FLAGS := -std=gnu11 -pthread -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -I. -I$(GENERATED) \
	$(OPTIONAL_FLAGS) $(PACKAGE_FLAGS) $(WARNINGS) $(CPPFLAGS)
ALL_CFLAGS := $(SOURCE_FLAGS) $(CFLAGS) $(FLAGS_$(VARIANT))
LIBS := -Wl,--as-needed $(PACKAGE_LIBS) $(OPTIONAL_LIBS) -lbz2 -lm $(LDLIBS)
LINK = $(CC) $(ALL_CFLAGS) $(LDFLAGS) -o $@ $(filter %.o,$^) $(filter %.a,$^) $(LIBS)

SOURCES := $(sort $(shell find formats arch-* analyzer -name '*.c'))
OBJECTS := $(SOURCES:%.c=$(BUILD)/%.o)
ASSETS := $(wildcard $(addprefix analyzer/views/html/*.,js css html) analyzer/views/html/script/*.js)
GENERATED_FILES := $(ASSETS:%=$(GENERATED)/%.inc) $(GENERATED)/analyzer/version.h

# Gives the target the text $(1), and leaves its date alone if it has that already.
remember = mkdir -p $(@D) && text='$(subst ','\'',$(1))' && \
	{ [ "$$text" = "$$(cat $@ 2>/dev/null)" ] || printf '%s\n' "$$text" >$@; }

all: $(if $(filter release,$(VARIANT)),postperf,$(BUILD)/bin/postperf)

postperf: build/release/bin/postperf
	@ln -f $< $@ 2>/dev/null || cp -f $< $@

$(BUILD)/bin/postperf: $(OBJECTS) $(BUILD)/link-command
	@mkdir -p $(@D)
	$(LINK)

$(BUILD)/%.o: %.c $(BUILD)/compile-command | $(GENERATED_FILES)
	@mkdir -p $(@D)
	$(CC) $(ALL_CFLAGS) -MMD -MP -c -o $@ $<

$(BUILD)/compile-command: FORCE
	@$(NEED) check build
	@$(call remember,$(CC) $(ALL_CFLAGS))

$(BUILD)/link-command: FORCE
	@$(call remember,$(LDFLAGS) $(OBJECTS) $(LIBS))

$(GENERATED)/analyzer/version.h: Makefile | $(BUILD)/compile-command
	@mkdir -p $(@D)
	printf '#define %s "%s"\n' VERSION $(VERSION) >$@

# An asset as a string literal, for #include "analyzer/views/html/NAME.js.inc".
$(GENERATED)/%.inc: %
	@mkdir -p $(@D)
	{ echo '""'; od -An -v -tx1 $< | sed 's/ /\\x/g; s/.*/"&"/'; } >$@

demo:
	@$(NEED) install build demangle
	@$(MAKE) -s $(JOBS) postperf
	./postperf report -i testdata/machines/s390x/perf.data --symfs testdata/machines/s390x/root \
		--no-children -g none
	./postperf probe --symfs testdata/machines/s390x/root -D 'vfs_read size' -D 'vfs_read%return $$retval'
	./postperf latency -i testdata/ftrace/slow_read.txt --kind function,blocked

clean:
	rm -rf build postperf postperf-*.tar.gz postperf_*.deb

include analyzer/packaging/rules.mk tests/rules.mk testdata/rules.mk

.PHONY: all demo clean FORCE
.DELETE_ON_ERROR:
-include $(OBJECTS:.o=.d)
