# Builds and runs the tests. Any file that matches one of these patterns is a test.

ALL_TESTS := $(sort $(wildcard tests/unit/*_test.c tests/property/*_test.c tests/cli/*_test.sh \
	tests/fuzz/*_fuzz.c tests/golden/*/*.txt))

# T picks those whose path contains one of its words.
TESTS := $(if $(T),$(sort $(foreach word,$(T),$(foreach test,$(ALL_TESTS), \
	$(if $(findstring $(word),$(test)),$(test))))),$(ALL_TESTS))
TEST_VARIANTS ?= release
FUZZ_SECONDS ?= 600
FUZZ_CC ?= clang

SUPPORT_OBJECTS := $(patsubst %.c,$(BUILD)/%.o,$(wildcard tests/support/*.c))
SUPPORT := $(BUILD)/tests/libsupport.a
UNDER_TEST := $(filter-out %/cli/main.o,$(OBJECTS)) $(SUPPORT) $(BUILD)/link-command
CMOCKA = $(shell $(PKG_CONFIG) --libs cmocka)
TOOLS := $(patsubst tests/tools/%.c,$(BUILD)/bin/%,$(wildcard tests/tools/*.c))
C_TESTS := $(patsubst %.c,$(BUILD)/%.o,$(filter %.c,$(TESTS)))
FUZZERS := $(patsubst %.o,%,$(filter %_fuzz.o,$(C_TESTS)))

$(SUPPORT): $(SUPPORT_OBJECTS)
	@rm -f $@
	$(AR) rcs $@ $^

# These two compare postperf's disassembler with objdump. No test runs them.
DECODER_TOOLS := $(BUILD)/bin/objdump_compare $(BUILD)/bin/opcode_samples
TEST_TOOLS := $(filter-out $(DECODER_TOOLS),$(TOOLS))

ifeq ($(VARIANT),release)
$(TOOLS): $(BUILD)/bin/%: $(BUILD)/tests/tools/%.o $(SUPPORT) \
		$(filter $(BUILD)/formats/base/% $(BUILD)/formats/io/%,$(OBJECTS))
	@mkdir -p $(@D)
	$(LINK)

$(DECODER_TOOLS): $(UNDER_TEST)
else
# The tools only make inputs, and would be several times slower under a sanitizer.
$(TEST_TOOLS): release-tools
	@mkdir -p $(@D) && cp -f build/release/bin/$(@F) $@

release-tools:
	@$(MAKE) VARIANT=release BUILD=build/release $(TEST_TOOLS:$(BUILD)/%=build/release/%)
endif

# A test's own code is run once, so optimising it costs more than it saves.
$(filter %_test.o,$(C_TESTS)): private ALL_CFLAGS += -Og

$(BUILD)/tests/c_tests: $(BUILD)/tests/main.o $(C_TESTS) $(UNDER_TEST) $(BUILD)/tests/selection
	$(LINK) $(CMOCKA)

$(BUILD)/tests/selection: FORCE
	@$(call remember,$(C_TESTS))

$(FUZZERS): %: %.o $(UNDER_TEST)
	$(LINK) -fsanitize=fuzzer

tools: $(TOOLS)
fuzzers: $(FUZZERS)
test-programs: $(if $(C_TESTS),$(BUILD)/tests/c_tests) \
	$(if $(filter-out %.c,$(TESTS)),all $(TEST_TOOLS)) \
	$(if $(filter release:%/packaging_test.sh,$(TESTS:%=$(VARIANT):%)),installable)
	@:

check: test-programs
	@sh tests/run.sh $(notdir $(BUILD)) $(TESTS)

test:
	@$(NEED) install build demangle test
	@. tests/support/cpu_time.sh; start=$$(date +%s); \
	for variant in $(TEST_VARIANTS); do \
		echo "Building the $$variant tests" && \
		$(MAKE) -s $(JOBS) VARIANT=$$variant test-programs || exit; \
	done; \
	measure_cpu build/cpu-time; building=$$cpu_seconds; \
	sh tests/run.sh '$(TEST_VARIANTS)' $(TESTS); status=$$?; \
	measure_cpu build/cpu-time; \
	echo "Took $$(($$(date +%s) - start)) s, and $$cpu_seconds s of CPU, of which $$building s to build"; \
	exit $$status

golden: all $(TEST_TOOLS)
	@UPDATE_GOLDEN=1 sh tests/run.sh $(VARIANT) $(filter tests/golden/%,$(TESTS))

fuzz:
	@$(NEED) install build demangle test fuzz
	@$(MAKE) -s $(JOBS) VARIANT=fuzz CC=$(FUZZ_CC) fuzzers
	@sh tests/fuzz/run.sh $(FUZZ_SECONDS) $(patsubst %_fuzz,%,$(notdir $(FUZZERS)))

bench: all $(TOOLS)
	@sh tests/bench/run.sh $(T)

# One target a file, so that make can run them side by side.
CLANG_TIDY ?= clang-tidy-14
F ?= $(SOURCES) $(wildcard tests/*.c tests/*/*.c)
tidy: $(addprefix tidy/,$(F))
tidy/%: FORCE | $(GENERATED_FILES)
	@found=$$($(CLANG_TIDY) --quiet $* -- $(SOURCE_FLAGS) 2>&1) || { echo "$$found"; exit 1; }

.PHONY: tools release-tools fuzzers test-programs check test golden fuzz bench tidy
-include $(wildcard $(BUILD)/tests/*.d $(BUILD)/tests/*/*.d)
