testdata-boot: tools
	PATH="$(CURDIR)/$(BUILD)/bin:$$PATH" sh testdata/boot/make.sh
