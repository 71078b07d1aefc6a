ANNOTATE_TARGETS := x86_64:x86_64-linux-gnu i386:x86_64-linux-gnu s390x:s390x-linux-gnu \
	arm64:aarch64-linux-gnu arm:arm-linux-gnueabihf ppc64le:powerpc64le-linux-gnu \
	riscv64:riscv64-linux-gnu

testdata-annotate:
	cd testdata/annotate && for target in $(ANNOTATE_TARGETS); do \
		arch=$${target%:*} cc="$${target#*:}-gcc -nostdlib"; \
		if [ $$arch = i386 ]; then cc="$$cc -m32"; fi; \
		$$cc -c -o $$arch.ko $$arch.S && \
		$$cc -c -DLINKED -o linked.o $$arch.S && \
		$$cc -static -no-pie -Wl,-n,-e,work,-Ttext=0x1000000,--build-id=none,-z,noexecstack \
			-Wl,--no-warn-rwx-segments,-z,max-page-size=0x1000 -o $$arch.elf linked.o && \
		$$cc -O1 -fPIC -shared -s -Wl,-z,max-page-size=0x1000,-z,noseparate-code,-z,norelro \
			-o $$arch.so library.c && \
		chmod -x $$arch.elf $$arch.so && rm linked.o || exit; \
	done
