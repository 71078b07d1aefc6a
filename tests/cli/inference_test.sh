# shellcheck shell=sh
# Captures with no map or no build id: what is inferred, what is refused, and what is said.

HERE=testdata/inference
IMAGES=$HERE/x86_64
PLACES='let vmlinux=0x1e00000 alpha=0xffffffffc0123000 twin1=0xffffffffc0200000'
KERNEL_MAP='mmap pid=-1 time=0 start=0xffffffff82e00000 pgoff=0xffffffff82e00000 len=-1 path=[kernel.kallsyms]_text'

# usage: record ARCH IMAGES <FIRST_LINES
# A sample for each call in the images. What the frames are called goes to $T/expected.
record() {
	awk -v placed="$2" -v names=1 -f $HERE/samples.awk "$HERE/$1/sites.txt" >"$T/expected"
	{
		[ "$1" != s390x ] || echo 'format endian=big'
		echo "header arch=$1"
		echo 'event period=1'
		cat
		awk -v placed="$2" -f $HERE/samples.awk "$HERE/$1/sites.txt"
	} | mkcapture "$T/perf.data"
}

# usage: names ARGUMENT...
names() {
	run postperf script -i "$T/perf.data" -F ip,sym "$@"
	awk 'NF { print $2 }' "$T/out" >"$T/names"
}

# usage: site IMAGE FUNCTION
# The return address of its last call, or else its last listed instruction.
site() {
	awk -v image="$1" -v name="$2" '$1 == image && $3 == name { sub(/:.*/, "", $NF); print "0x" $NF }' $IMAGES/sites.txt
}

build_id() {
	postperf maps -q -i $HERE/restricted.data --images $IMAGES --json | jq -r "$1.build_id"
}

test_slide_and_module_are_inferred_and_labelled() {
	echo "$PLACES" | record x86_64 'vmlinux alpha'
	names --images $IMAGES
	expect_same "$T/expected" "$T/names"
	err_has 'KASLR slide 0x1e00000 was inferred' '[alpha]: no map'
	run postperf maps -i "$T/perf.data" --images $IMAGES --json
	expect_equal "$(jq -r '.restricted, .kernel.slide, .kernel.source, (.modules[] | .name, .start, .source)' "$T/out" | xargs)" \
		'true 0x1e00000 inferred alpha 0xffffffffc0123000 inferred'
	out_has 'return addresses follow a call'
}

test_no_infer_leaves_frames_unnamed_and_an_offset_overrides() {
	echo "$PLACES" | record x86_64 'vmlinux alpha'
	names --images $IMAGES --no-infer
	expect_equal "$(sort -u "$T/names")" '[unknown]'
	err_has kptr_restrict --no-infer
	names --images $IMAGES --no-infer --kaslr-offset 0x1e00000
	sed 's/alpha_.*/[unknown]/' "$T/expected" >"$T/kernel-only"
	expect_same "$T/kernel-only" "$T/names"
	names --images $IMAGES --kaslr-offset 0x200000
	err_has '--kaslr-offset 0x200000 does not fit'
}

test_two_modules_that_fit_equally_name_nothing() {
	echo "$PLACES" | record x86_64 'vmlinux twin1'
	names --images $IMAGES
	expect_lacks "$T/names" twin
	names -k $IMAGES/vmlinux --images $IMAGES/twin1.ko
	expect_same "$T/expected" "$T/names"
}

test_module_list_settles_it_unless_the_samples_deny_it() {
	echo "$PLACES" | record x86_64 'vmlinux twin1'
	echo 'twin1 8192 0 - Live 0xffffffffc0200000' >"$T/modules"
	names --images $IMAGES --proc-modules "$T/modules"
	expect_same "$T/expected" "$T/names"
	echo 'beta 8192 0 - Live 0xffffffffc0200000' >"$T/modules"
	names --images $IMAGES --proc-modules "$T/modules"
	expect_lacks "$T/names" beta
	err_has 'another boot'
}

test_another_build_of_vmlinux_is_refused_by_the_samples() {
	for map in "$KERNEL_MAP" ''; do
		printf '%s\n' "$PLACES" "$map" | record x86_64 vmlinux
		names -k $IMAGES/other-build
		expect_equal "$(sort -u "$T/names")" '[unknown]'
	done
	printf '%s\n' "$PLACES" "$KERNEL_MAP" | record x86_64 vmlinux
	names -k $IMAGES/other-build
	err_has refused other-build 'return addresses follow a call'
	names -k $IMAGES/vmlinux
	expect_same "$T/expected" "$T/names"
	expect_empty "$T/err"
}

test_vmlinux_is_refused_by_release_or_text_size_or_else_unverified() {
	printf '%s\n' 'header release=6.12.0-demo' "$PLACES" "$KERNEL_MAP" | record x86_64 vmlinux
	names -k $IMAGES/vmlinux
	err_has refused 6.12.0-demo 6.1.0-demo
	sample='sample chain=kernel,0xffffffff82e00000'
	printf '%s\n' "$KERNEL_MAP" "$sample" | sed 's/len=-1/len=0x77770/' | record x86_64 ''
	names -k $IMAGES/vmlinux
	err_has refused 0x77770
	printf '%s\n' "$KERNEL_MAP" "$sample" | record x86_64 ''
	names -k $IMAGES/vmlinux
	expect_equal "$(cat "$T/names")" k31
	expect_one_message unverified
}

test_another_build_of_a_module_is_refused_by_the_samples() {
	printf '%s\n' "$PLACES" "$KERNEL_MAP" 'mmap pid=-1 time=0 start=alpha len=0x2000 path=/beta.ko' |
		record x86_64 'vmlinux alpha'
	names -k $IMAGES/vmlinux --images $IMAGES/beta.ko
	expect_lacks "$T/names" beta
	err_has refused beta.ko 'samples do not fit'
}

test_wrong_recorded_addresses_are_recovered() {
	record x86_64 'vmlinux alpha' <<-EOF
		$PLACES
		mmap2 pid=-1 time=0 start=0xffffffff82e00100 pgoff=0xffffffff82e00100 len=-1 path=[kernel.kallsyms]_text build_id=$(build_id .kernel)
		mmap2 pid=-1 time=0 start=alpha+0x44 len=0x2000 path=/alpha.ko build_id=$(build_id '.modules[0]')
	EOF
	names --images $IMAGES
	expect_same "$T/expected" "$T/names"
	err_has '0xffffffff82e00100 cannot be right' 'not at 0xffffffffc0123044'
}

# The fixture's addresses assume PLT entries of 22 bytes. Older kernels have 20.
test_s390_entry_size_is_chosen_by_the_return_addresses() {
	printf '%s\n' 'let alpha=0x3ff80000000' 'mmap pid=-1 time=0 start=alpha len=0x3000 path=/alpha.ko' |
		record s390x alpha
	postperf maps --sections -i "$T/perf.data" --images $HERE/s390x/alpha.ko --json >"$T/map"
	entries=$(jq '.modules[0].sections[] | select(.name == ".plt") | .size / 22' "$T/map")
	shift_by=$(((entries * 22 + 7) / 8 * 8 - (entries * 20 + 7) / 8 * 8))
	[ "$shift_by" -gt 0 ] || fail 'the two layouts do not differ'
	for less in 0 $shift_by; do
		printf '%s\n' "let alpha=0x3ff80000000-$less" 'mmap pid=-1 time=0 start=0x3ff80000000 len=0x3000 path=/alpha.ko' |
			record s390x alpha
		names --images $HERE/s390x/alpha.ko
		expect_same "$T/expected" "$T/names"
	done
}

# beta's init code runs at an address, calling beta's .text through a pointer. Then alpha goes there.
record_init_then_another_module() {
	{
		echo "$PLACES"
		echo "$KERNEL_MAP"
		echo "let initcall=vmlinux+$(site vmlinux do_one_initcall) init=alpha+$(site beta init_module)"
		awk '$1 == "beta" && $2 == ".text" { for (i = 4; i < 7; i++)
			print "sample pid=7 chain=kernel,0xffffffffc0300000+0x" $i ",init,initcall" }' $IMAGES/sites.txt
	} | record x86_64 'vmlinux alpha'
	awk '$1 == "beta" && $2 == ".text" { for (i = 4; i < 7; i++) print $3 "\ninit_module\ndo_one_initcall" }' \
		$IMAGES/sites.txt | cat - "$T/expected" >"$T/both"
}

test_init_code_places_its_module_and_holds_only_for_its_time() {
	record_init_then_another_module
	names --images $IMAGES
	expect_same "$T/both" "$T/names"
}

test_saved_module_does_not_name_the_init_code_that_was_there_before() {
	record_init_then_another_module
	printf '%s 8192 0 - Live %s\n' alpha 0xffffffffc0123000 beta 0xffffffffc0300000 >"$T/modules"
	names --images $IMAGES --proc-modules "$T/modules" --no-infer
	sed 's/init_module/[unknown]/' "$T/both" >"$T/expected"
	expect_same "$T/expected" "$T/names"
}

test_module_that_claims_terabytes_of_code_is_not_searched() {
	printf '%s\n' "$PLACES" "$KERNEL_MAP" | record x86_64 'vmlinux alpha'
	mkelf "$T/huge.ko" <<-EOF
		elf machine=x86_64 type=rel
		section size=0x100
		section name=.text.more type=nobits size=0x40000000 repeat=2000
	EOF
	run timeout 60 postperf script -i "$T/perf.data" --images $IMAGES --images "$T/huge.ko"
	out_has alpha_
}

test_late_module_is_found_in_an_archive() {
	printf '%s\n' "$PLACES" "$KERNEL_MAP" | record x86_64 'vmlinux alpha'
	tar -cf "$T/images.tar" -C $IMAGES vmlinux alpha.ko beta.ko
	names --images "$T/images.tar"
	expect_same "$T/expected" "$T/names"
	mkdir "$T/packages" && mv "$T/images.tar" "$T/packages"
	names --images "$T/packages"
	expect_same "$T/expected" "$T/names"
}
