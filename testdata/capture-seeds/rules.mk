testdata-capture-seeds: $(MKCAPTURE) $(BUILD)/bin/mktrace
	sh testdata/capture-seeds/make.sh $^
