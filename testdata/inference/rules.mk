testdata-inference: $(MKCAPTURE)
	for arch in s390x x86_64 arm64 arm ppc64le riscv64; do \
		sh testdata/inference/make.sh $(MKCAPTURE) $$arch || exit; \
	done
