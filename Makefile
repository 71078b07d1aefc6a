# Objects go under build/, and the program to ./postperf.

CFLAGS ?= -O2 -g
BUILD ?= build/release

PACKAGES := libelf libdw capstone libzstd liblzma zlib libxxhash libarchive libtraceevent ncursesw
WARNINGS := -Wall -Wextra -Wshadow -Wconversion -Wvla -Wstrict-prototypes -Wmissing-prototypes \
	-Wno-missing-field-initializers
PACKAGE_CFLAGS := $(patsubst -I%,-isystem %,$(shell pkg-config --cflags $(PACKAGES)))
ALL_CFLAGS := -std=gnu11 -pthread -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -I. $(PACKAGE_CFLAGS) \
	$(WARNINGS) $(CPPFLAGS) $(CFLAGS)
LIBS := -Wl,--as-needed $(shell pkg-config --libs $(PACKAGES)) -liberty -lm

SOURCES := $(sort $(shell find formats arch-* analyzer -name '*.c'))
OBJECTS := $(SOURCES:%.c=$(BUILD)/%.o)

postperf: $(OBJECTS)
	$(CC) $(ALL_CFLAGS) $(LDFLAGS) -o $@ $^ $(LIBS)

$(BUILD)/%.o: %.c
	@mkdir -p $(@D)
	$(CC) $(ALL_CFLAGS) -MMD -MP -c -o $@ $<

clean:
	rm -rf build postperf

.PHONY: clean
-include $(OBJECTS:.o=.d)
