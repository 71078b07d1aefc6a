# Each testdata/TOPIC/rules.mk remakes its checked-in files with a target named testdata-TOPIC.
# They are read only on request, so that no other target can want a cross compiler.

TESTDATA_RULES := $(wildcard testdata/*/rules.mk)
TESTDATA_TARGETS := $(TESTDATA_RULES:testdata/%/rules.mk=testdata-%)
MKCAPTURE := $(BUILD)/bin/mkcapture

# The machines come first, since other fixtures are made from them.
testdata:
	@$(NEED) install build test testdata
	@for target in testdata-machines $(filter-out testdata-machines,$(TESTDATA_TARGETS)); do \
		$(MAKE) $$target || exit; \
	done

ifneq ($(filter $(TESTDATA_TARGETS),$(MAKECMDGOALS)),)
include $(patsubst testdata-%,testdata/%/rules.mk,$(filter $(TESTDATA_TARGETS),$(MAKECMDGOALS)))
endif

.PHONY: testdata $(TESTDATA_TARGETS)
