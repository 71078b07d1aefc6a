testdata-probe:
	for arch in x86_64 i386 arm64 arm s390x ppc64le riscv64; do \
		sh testdata/probe/make.sh $$arch || exit; \
	done
