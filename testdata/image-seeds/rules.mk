testdata-image-seeds: all $(BUILD)/bin/mkelf
	PATH=$(CURDIR)/$(BUILD)/bin:$$PATH sh testdata/image-seeds/make.sh
