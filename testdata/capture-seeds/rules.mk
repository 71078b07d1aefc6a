testdata-capture-seeds: $(MKCAPTURE)
	sh testdata/capture-seeds/make.sh $(MKCAPTURE)
