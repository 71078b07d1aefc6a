testdata-dwarf:
	cd testdata/dwarf && sh make.sh
