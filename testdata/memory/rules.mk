MEMORY := testdata/memory
MEMORY_FLAGS := -O1 -g -nostdlib -fno-asynchronous-unwind-tables -ffile-prefix-map=$(CURDIR)=/src \
	-Wl,--build-id=sha1 $(MEMORY)/data.c
MEMORY_KERNEL := $(MEMORY_FLAGS) -DKERNEL -static -fno-pie -no-pie \
	-Wl,-T,$(MEMORY)/vmlinux.lds,-n,--no-warn-rwx-segments

testdata-memory: $(MKCAPTURE)
	x86_64-linux-gnu-gcc -mcmodel=kernel -Wl,--defsym=LINK_ADDRESS=0xffffffff81000000 \
		$(MEMORY_KERNEL) -o $(MEMORY)/x86_64
	s390x-linux-gnu-gcc -gdwarf-4 -Wl,--defsym=LINK_ADDRESS=0x100000 \
		$(MEMORY_KERNEL) -o $(MEMORY)/s390x
	x86_64-linux-gnu-gcc -fpie -pie -Wl,-e,touch,-z,noseparate-code,-z,norelro \
		$(MEMORY_FLAGS) -o $(MEMORY)/program
	cp $(MEMORY)/x86_64 $(MEMORY)/x86_64-btf
	pahole -J $(MEMORY)/x86_64-btf
	x86_64-linux-gnu-objcopy --strip-debug $(MEMORY)/x86_64-btf
	for image in x86_64 s390x program; do \
		nm $(MEMORY)/$$image | \
			sed -n 's/^\([0-9a-f]*\) . \(.*\)/let \2=0x\1/p' >$(MEMORY)/$$image.txt; \
	done
	$(MKCAPTURE) $(MEMORY)/perf.data <$(MEMORY)/kernel.txt
	chmod 644 $(MEMORY)/*
