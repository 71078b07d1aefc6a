testdata-btf:
	sh testdata/btf/make.sh
