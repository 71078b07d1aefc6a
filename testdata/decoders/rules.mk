# Needs binutils-multiarch, and the cross assemblers.
SPELLING := testdata/decoders/spelling

# $(call spell,MACHINE,ASSEMBLER)
spell = $(2) -o $(BUILD)/spelling.o $(SPELLING)/$(1).s && \
	objdump -d --insn-width=16 $(BUILD)/spelling.o | \
	sed -n 's/^ *\([0-9a-f]*:\t[0-9a-f ]*[0-9a-f]\) *\t/\1\t/p' >$(SPELLING)/$(1).txt

testdata-decoders: $(BUILD)/bin/opcode_samples
	sh testdata/decoders/make.sh $< 3 testdata/decoders
	$(call spell,x86_64,x86_64-linux-gnu-as)
	$(call spell,i386,x86_64-linux-gnu-as --32)
	$(call spell,s390x,s390x-linux-gnu-as -march=z196)
	$(call spell,ppc64le,powerpc64le-linux-gnu-as -mpower8)
	$(call spell,riscv64,riscv64-linux-gnu-as -march=rv64gc)
	$(call spell,arm64,aarch64-linux-gnu-as)
	$(call spell,arm,arm-linux-gnueabihf-as)
	$(call spell,thumb,arm-linux-gnueabihf-as)
