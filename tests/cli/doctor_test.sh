# shellcheck shell=sh
# doctor and buildid-list.

MACHINE=testdata/machines/s390x

query() {
	jq -r "$1" "$T/out"
}

# The counts are those of testdata/machines/src/samples.txt.
test_each_image_has_its_share_and_status() {
	run_status 3 postperf doctor --json --strict -i $MACHINE/perf.data \
		--images $MACHINE/root/boot --images testdata/images/split/reader \
		--images testdata/machines/arm/root/lib/modules/6.1.0-demo/kernel/demo_fs.ko
	query '.images[] | "\(.name) \(.status) \(.samples) \(.stack_samples) \(.unnamed_samples)"' >"$T/rows"
	expect_same - "$T/rows" <<-EOF
		[demo_hash] missing 49 49 49
		[kernel.kallsyms] ok 38 90 0
		/usr/bin/reader stripped 10 85 85
		[demo_fs] refused 3 70 70
	EOF
	expect_equal 0 "$(query '.problems | length')"
}

test_healthy_capture_passes_strict() {
	run postperf doctor --strict -i $MACHINE/perf.data --symfs $MACHINE/root
	out_has 'nothing is wrong with it'
	out_lacks 'ask for' Ask
}

test_package_follows_from_the_release() {
	while read -r release package debug_package; do
		mkcapture "$T/perf.data" <<-EOF
			include $MACHINE/machine.txt
			header release=$release
			sample chain=kernel,vfs_read.i2
		EOF
		run postperf doctor --json -i "$T/perf.data"
		expect_equal "$package" "$(query '.images[0].ask.package')"
		expect_equal "${debug_package:-null}" "$(query '.images[0].debug_package')"
		out_has "debuginfod-find debuginfo $(sed -n 's/.*kallsyms. id=//p' $MACHINE/header.txt)"
	done <<-EOF
		6.1.0-50-cloud-arm64 linux-image-6.1.0-50-cloud-arm64 linux-image-6.1.0-50-cloud-arm64-dbg
		6.12.38+deb13-amd64 linux-image-6.12.38+deb13-amd64 linux-image-6.12.38+deb13-amd64-dbg
		6.8.0-45-generic linux-image-6.8.0-45-generic linux-image-unsigned-6.8.0-45-generic-dbgsym
		6.10.6-200.fc40.x86_64 kernel-core-6.10.6-200.fc40.x86_64 kernel-debuginfo-6.10.6-200.fc40.x86_64
		5.14.0-427.el9.aarch64+64k kernel-64k-core-5.14.0-427.el9.aarch64 kernel-64k-debuginfo-5.14.0-427.el9.aarch64
		5.14.21-150500.55.39-default kernel-default kernel-default-debuginfo
		7.3.8+deb13-amd64 linux-binary-7.3.8+deb13-amd64 linux-image-7.3.8+deb13-amd64-dbg
		3.10.0-1160.el7.x86_64 kernel-3.10.0-1160.el7.x86_64 kernel-debuginfo-3.10.0-1160.el7.x86_64
		6.6.0-custom null
		6.1.0-0.deb11.5-rt-amd64 linux-image-6.1.0-0.deb11.5-rt-amd64 linux-image-6.1.0-0.deb11.5-rt-amd64-dbg
		6.6.0-myboard-arm64 null
		6.1.0-kali9-amd64 null
		6.8.0-060800-generic null
		6.6.0-my-default null
		6.9.1-1.el9.elrepo.x86_64 null
		6.1;reboot;-amd64 null
	EOF
}

test_program_gets_no_advice_from_the_release_of_the_kernel() {
	mkcapture "$T/perf.data" <<-EOF
		header arch=x86_64 release=6.10.6-200.fc40.x86_64
		event period=1
		mmap2 start=0x1000 len=0x1000 path=/usr/lib/x86_64-linux-gnu/libc.so.6 build_id=aabb
		sample chain=user,0x1010
	EOF
	run postperf doctor -i "$T/perf.data"
	out_has 'https://debuginfod.elfutils.org debuginfod-find debuginfo aabb'
	out_lacks dnf fedoraproject
}

test_any_other_warning_is_a_problem() {
	printf '%s\n' "include $MACHINE/machine.txt" 'sample chain=kernel,vfs_read.i2' | mkcapture "$T/perf.data" layout=dir
	rm "$T/perf.data/data.0"
	run postperf doctor -i "$T/perf.data"
	out_matches 'problem .*data\.0'
	echo '<html>404</html>' >"$T/kernel.deb"
	run postperf doctor --json -i $MACHINE/perf.data --images "$T/kernel.deb"
	expect_equal warning "$(query '.problems[].id')"
	out_has 'kernel.deb: it is cut short'
}

test_closed_directory_is_given_as_the_cause() {
	set -- postperf
	if [ "$(id -u)" = 0 ]; then
		need_program setpriv
		set -- setpriv --inh-caps=-dac_override,-dac_read_search --bounding-set=-dac_override,-dac_read_search "$@"
	fi
	cp -r $MACHINE/root "$T/root" && chmod 000 "$T/root/boot"
	for option in --symfs --images; do
		"$@" doctor -q -i $MACHINE/perf.data $option "$T/root" >"$T/said$option" || :
	done
	chmod 755 "$T/root/boot"
	for option in --symfs --images; do
		expect_has "$T/said$option" 'root/boot: this user has no permission'
	done
}

test_command_for_the_sender_keeps_a_path_one_word() {
	mkcapture "$T/perf.data" <<-'EOF'
		event period=1
		mmap2 start=0x1000 len=0x1000 path="/opt/it's $(a) b"
		sample chain=user,0x1010
	EOF
	run postperf doctor --json -i "$T/perf.data"
	eval "set -- $(query .send_command)"
	expect_equal 4 $#
	expect_equal "/opt/it's \$(a) b" "$4"
}

# usage: problems FORMAT_FIELD <RECIPE
problems() {
	mkcapture "$T/perf.data" "$1"
	run postperf doctor --json -i "$T/perf.data"
	query '[.problems[].id] | join(" ")'
}

test_faults_of_the_recording_are_named() {
	sample='sample chain=kernel,vfs_read.i2'
	expect_equal 'killed-recorder no-build-ids' \
		"$(printf '%s\n' "include $MACHINE/machine.txt" "$sample" | problems killed)"
	expect_equal lost-samples \
		"$(printf '%s\n' "include $MACHINE/machine.txt" "$sample" 'lost lost=3' | problems layout=file)"
	out_has '3 records (75.00% of samples)'
	expect_equal restricted-addresses \
		"$(printf '%s\n' "include $MACHINE/header.txt" 'event period=1' "$sample" | problems layout=file)"
	out_has kptr_restrict
	expect_equal no-samples "$(problems layout=file <$MACHINE/machine.txt)"
}

test_buildid_list_prints_the_table() {
	run postperf buildid-list -i $MACHINE/perf.data
	sed -n 's/^build_id path=\(.*\) id=\(.*\)/\2 \1/p' $MACHINE/header.txt >"$T/expected"
	expect_same "$T/expected" "$T/out"
	run postperf buildid-list --json -i $MACHINE/perf.data
	query '.images[] | .build_id + " " + .path' | expect_same "$T/expected" -
	run postperf buildid-list -k -i $MACHINE/perf.data
	sed -n '1s/ .*//p' "$T/expected" | expect_out
}

test_buildid_list_has_the_ids_of_maps_and_can_keep_to_hits() {
	mkcapture "$T/perf.data" <<-EOF
		build_id path=/idle id=aa
		event period=1
		mmap2 start=0x1000 len=0x1000 path=/busy build_id=bbbb
		mmap2 start=0x2000 len=0x1000 path=/unknown
		sample chain=user,0x1010,0x2010
	EOF
	run postperf buildid-list -i "$T/perf.data"
	printf '%-40s %s\n' aa /idle bbbb /busy | expect_out
	run postperf buildid-list -H -i "$T/perf.data"
	printf '%-40s %s\n' bbbb /busy '' /unknown | expect_out
	run_status 1 postperf buildid-list -k -i "$T/perf.data"
	expect_one_message 'no build id for the kernel'
}

# The stand-in for debuginfod-find serves the fixture's own files.
test_fetch_script_gets_every_missing_image() {
	mkdir "$T/bin"
	postperf doctor --json -i $MACHINE/perf.data --symfs $MACHINE/root |
		jq -r '.images[] | "\(.build_id) \(.code_file)"' >"$T/served"
	cat >"$T/bin/debuginfod-find" <<-EOF
		#!/bin/sh
		sed -n "s/^\$2 //p" "$T/served" | grep .
	EOF
	chmod +x "$T/bin/debuginfod-find"
	run postperf doctor --fetch-script -i $MACHINE/perf.data --images $MACHINE/root/boot
	expect_equal 3 "$(grep -c 'debuginfod-find debuginfo [0-9a-f]' "$T/out")"
	PATH=$T/bin:$PATH sh "$T/out" "$T/my images"
	cp "$T/out" "$T/fetch"
	run postperf doctor --strict -i $MACHINE/perf.data --images $MACHINE/root/boot --images "$T/my images"
	: >"$T/served"
	run_status 1 env PATH="$T/bin:$PATH" sh "$T/fetch" "$T/none"
	expect_has "$T/err" 'not fetched'
}

test_recording_of_user_code_has_no_problem_with_the_kernel() {
	printf 'ffffffff81000000 T _text\nffffffff81000000 T _stext\nffffffff81001000 T _etext\n' >"$T/kallsyms"
	for flags in exclude_hv exclude_kernel; do
		mkcapture "$T/$flags" <<-EOF
			header arch=x86_64
			event period=1 flags=$flags
			sample chain=user,0x1000
		EOF
	done
	run postperf doctor -i "$T/exclude_hv" --kallsyms "$T/kallsyms"
	out_has 'is unverified'
	run postperf doctor -i "$T/exclude_kernel" --kallsyms "$T/kallsyms"
	out_lacks 'is unverified'
}
