PEBS := testdata/pebs
PEBS_AS := x86_64-linux-gnu-as --keep-locals -I$(PEBS)
PEBS_LD := x86_64-linux-gnu-ld --discard-none -e 0 -z max-page-size=0x1000 -z noseparate-code

testdata-pebs:
	mkdir -p $(BUILD) $(PEBS)/root/boot
	$(PEBS_AS) -o $(BUILD)/pebs.o $(PEBS)/program.s
	$(PEBS_LD) -o $(PEBS)/root/program $(BUILD)/pebs.o
	$(PEBS_AS) --32 -o $(BUILD)/pebs.o $(PEBS)/i386.s
	$(PEBS_LD) -m elf_i386 -o $(PEBS)/root/i386 $(BUILD)/pebs.o
	$(PEBS_AS) -o $(BUILD)/pebs.o $(PEBS)/vmlinux.s
	$(PEBS_LD) -Ttext=0xffffffff81000000 -o $(PEBS)/root/boot/vmlinux $(BUILD)/pebs.o
	$(PEBS_AS) -o $(PEBS)/root/demo.ko $(PEBS)/module.s
	{ nm $(PEBS)/root/program $(PEBS)/root/i386 $(PEBS)/root/boot/vmlinux; \
	  nm $(PEBS)/root/demo.ko | sed 's/^00000000000/ffffffffc00/'; } | \
		sed -n 's/^0*\([0-9a-f]*\) t \.L\(.*\)/let \2=0x\1/p' >$(PEBS)/addresses.txt
