testdata-images: testdata-machines
	sh testdata/images/make.sh
