# shellcheck shell=sh
# The target's kallsyms, module list and section list: their forms, their rank, and other boots'.

X86=testdata/machines/x86_64

# usage: record [MAPS]
record() {
	mkcapture "$T/perf.data" <<-EOF
		include $X86/header.txt
		event period=1
		${1:-}
		sample chain=kernel,hash_round.i3,hash_update.ret1,verify_block.ret1,demo_fs_read.ret2,vfs_read.ret2
	EOF
}

# usage: names ARGUMENT...
names() {
	run postperf script -i "$T/perf.data" -F ip,sym "$@"
	awk 'NF { print $2 }' "$T/out" | xargs
}

ALL='hash_round hash_update verify_block demo_fs_read vfs_read'

save_files() {
	postperf kallsyms -i $X86/perf.data --symfs $X86/root -o "$T/kallsyms"
	cat >"$T/proc-modules" <<-EOF
		demo_fs 8192 0 - Live 0xffffffffc0010000 (OE)
		demo_hash 8192 1 demo_fs, Live 0xffffffffc0020000
	EOF
	cat >"$T/proc-sections" <<-EOF
		/sys/module/demo_fs/sections/.text:0xffffffffc0010000
		/sys/module/demo_hash/sections/.text:0xffffffffc0020000
	EOF
}

# usage: retype FORM <FILE
retype() {
	case $1 in
	clean) cat ;;
	crlf) sed 's/$/\r/' ;;
	cr) tr '\n' '\r' ;;
	bom) printf '\357\273\277' && cat ;;
	utf16) iconv -f ASCII -t UTF-16 ;;
	blank) sed G ;;
	prompt) echo 'root@target:~# cat the-file' && cat && printf 'root@target:~# ' ;;
	upper) sed -E 's/(^|0x)([0-9a-f]{16})/\U&/' ;;
	spaces) tr '\t' ' ' | sed 's/ /   /g; s/^/ /' ;;
	esac
}

test_every_typed_form_gives_the_clean_result() {
	save_files
	record
	for form in clean crlf cr bom utf16 blank prompt upper spaces; do
		retype $form <"$T/kallsyms" >"$T/file"
		expect_equal "$(names --kallsyms "$T/file")" "$ALL"
		for option in proc-modules proc-sections; do
			retype $form <"$T/$option" >"$T/file"
			expect_equal "$(names --symfs $X86/root --kaslr-offset 0x1e00000 --no-infer --$option "$T/file")" "$ALL"
		done
	done
}

test_hidden_addresses_name_kptr_restrict() {
	save_files
	record
	for option in kallsyms proc-modules proc-sections; do
		sed -E 's/[0-9a-f]{16}/0000000000000000/' "$T/$option" >"$T/zeros"
		run_status 1 postperf script -i "$T/perf.data" --$option "$T/zeros"
		expect_one_message zeros kptr_restrict
	done
}

test_lsmod_output_is_told_from_proc_modules() {
	record
	printf 'Module  Size  Used by\ndemo_fs  8192  0\n' >"$T/lsmod"
	run_status 1 postperf script -i "$T/perf.data" --proc-modules "$T/lsmod"
	expect_one_message lsmod 'cat /proc/modules'
}

test_damaged_line_is_reported() {
	save_files
	record "include $X86/maps.txt"
	sed '3s/ /?/g' "$T/kallsyms" >"$T/file"
	names --kallsyms "$T/file" >/dev/null
	err_has 'line 3 cannot be read'
}

test_vast_gap_in_a_kallsyms_is_no_function() {
	printf '%s\n' 'ffff800000000000 T _text' 'ffff800000000100 T low' 'ffffc60000000000 T high' >"$T/kallsyms"
	mkcapture "$T/perf.data" <<-EOF
		event period=1
		mmap pid=-1 time=0 start=0xffff800000000000 pgoff=0xffff800000000000 len=0x500000000000 path=[kernel.kallsyms]_text
		sample chain=kernel,0xffff800000000110,0xffffa00000000000
	EOF
	expect_equal "$(names --kallsyms "$T/kallsyms")" 'low [unknown]'
}

test_kallsyms_of_another_boot_is_refused_but_a_system_map_is_slid() {
	save_files
	record "include $X86/maps.txt"
	grep -v '\[' "$T/kallsyms" | sed 's/^ffffffff82e/ffffffff810/' >"$T/other"
	expect_equal "$(names --kallsyms "$T/other")" '[unknown] [unknown] [unknown] [unknown] [unknown]'
	err_has 'refused' 'another boot'
	mv "$T/other" "$T/System.map"
	expect_equal "$(names --kallsyms "$T/System.map")" '[unknown] [unknown] [unknown] [unknown] vfs_read'
}

test_module_list_of_another_boot_is_refused() {
	save_files
	record "include $X86/maps.txt"
	sed 's/c00/c05/' "$T/proc-modules" >"$T/other"
	expect_equal "$(names --symfs $X86/root --proc-modules "$T/other")" "$ALL"
	expect_one_message refused 'another boot'
}

test_sosreport_supplies_names_only_for_its_own_boot() {
	save_files
	record "include $X86/maps.txt"
	mkdir -p "$T/sos/proc"
	cp "$T/kallsyms" "$T/sos/proc/kallsyms"
	expect_equal "$(names --images "$T/sos")" "$ALL"
	sed 's/^ffffffff82e/ffffffff84e/' "$T/kallsyms" >"$T/sos/proc/kallsyms"
	names --images "$T/sos" >"$T/names"
	expect_lacks "$T/names" hash_round vfs_read
	err_has 'another boot'
}

# usage: record_with_cold_code SAMPLE_OFFSET
record_with_cold_code() {
	mkelf "$T/m.ko" <<-EOF
		elf machine=x86_64 type=rel
		section name=.text size=0x100 fill=0x90
		symbol name=hot value=0 size=0x100
		section name=.text.unlikely size=0x20 fill=0x90
		symbol name=cold value=0 size=0x20
		section name=.init.text size=0x20 fill=0x90
		symbol name=init_module value=0 size=0x20
		section name=.rodata flags=alloc size=0x20
		section name=.rodata.cst8 flags=alloc size=8
		build_id id=01
	EOF
	mkcapture "$T/perf.data" <<-EOF
		event period=1
		mmap2 pid=-1 time=0 start=0xffffffffc0000000 len=0x3000 path=/m.ko build_id=01
		sample chain=kernel,0xffffffffc0000000+$1
	EOF
}

test_saved_addresses_outrank_the_replay() {
	record_with_cold_code 0x808
	expect_equal "$(names --images "$T/m.ko")" '[unknown]'
	echo 'm .text.unlikely 0xffffffffc0000800' >"$T/sections"
	expect_equal "$(names --images "$T/m.ko" --proc-sections "$T/sections")" cold
	printf '%s t %s [m]\n' ffffffffc0000000 hot ffffffffc0000800 cold >"$T/kallsyms"
	expect_equal "$(names --images "$T/m.ko" --kallsyms "$T/kallsyms")" cold
}

test_one_saved_section_places_its_group() {
	record_with_cold_code 0
	echo 'm .rodata 0xffffffffc0400000' >"$T/sections"
	run postperf maps --sections -i "$T/perf.data" --images "$T/m.ko" --proc-sections "$T/sections"
	out_matches '^m +.rodata +0xffffffffc0400000 +0x20 saved-sections'
	out_matches '^m +.rodata.cst8 +0xffffffffc0400020 +0x8 replayed'
}

test_saved_init_address_is_stale() {
	record_with_cold_code 8
	echo 'm .init.text 0xffffffffc0000000' >"$T/sections"
	expect_equal "$(names --images "$T/m.ko" --proc-sections "$T/sections")" hot
	run postperf maps --sections -i "$T/perf.data" --images "$T/m.ko" --proc-sections "$T/sections"
	out_matches '.init.text .* stale'
}

test_maps_output_is_accepted_as_sections() {
	postperf maps --sections -i $X86/perf.data --symfs $X86/root -o "$T/sections"
	record
	expect_equal "$(names --symfs $X86/root --kaslr-offset 0x1e00000 --no-infer --proc-sections "$T/sections")" "$ALL"
}
