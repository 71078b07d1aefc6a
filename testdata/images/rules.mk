testdata-images:
	sh testdata/images/make.sh
