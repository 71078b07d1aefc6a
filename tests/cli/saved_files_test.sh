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
	colour) sed 's/[0-9a-f]\{8\}/\x1b[01;31m\x1b[K&\x1b[m\x1b[K/' ;;
	pager) sed '2s/^/\x1b[7m--More--\x1b[27m\r\x1b[K/; 3s/^/:\r\x1b[K/; s/$/\r/' ;;
	backspace) sed '2s/^/more\x08\x08\x08\x08/' ;;
	unended) head -c -1 ;;
	upper) sed -E 's/(^|0x)([0-9a-f]{16})/\U&/' ;;
	spaces) tr '\t' ' ' | sed 's/ /   /g; s/^/ /' ;;
	esac
}

test_every_typed_form_gives_the_clean_result() {
	save_files
	record
	for form in clean crlf cr bom utf16 blank prompt upper spaces colour pager backspace unended; do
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

# usage: names_from <KALLSYMS
# A bundle has to leave the same code unnamed.
names_from() {
	cat >"$T/file"
	postperf bundle -q -i "$T/perf.data" --kallsyms "$T/file" -o "$T/case.tar.zst"
	postperf script -q -i "$T/case.tar.zst" -F ip,sym >"$T/bundled"
	names --kallsyms "$T/file"
	expect_same "$T/out" "$T/bundled"
}

test_code_near_a_lost_line_stays_unnamed() {
	printf 'ffffffff81000%s T %s\n' 000 _stext 100 one 200 two 300 three 400 _etext >"$T/whole"
	printf 'ffffffffc0000%s t %s\t[m]\n' 000 low 200 high 100 middle >>"$T/whole"
	{
		echo 'event period=1'
		echo 'mmap pid=-1 start=0xffffffff81000000 pgoff=0xffffffff81000000 len=0x400 path=[kernel.kallsyms]_stext'
		printf 'sample chain=kernel,0xffffffff%s\n' 81000110 81000210 81000310 c0000110
	} | mkcapture "$T/perf.data"
	none='[unknown]'
	expect_equal "$(names_from <"$T/whole")" 'one two three middle'
	expect_equal "$(sed '3s/ /?/g' "$T/whole" | names_from)" "$none $none three middle"
	expect_equal "$(sed '3s/w/\x00/' "$T/whole" | names_from)" "$none $none three middle"
	expect_equal "$(head -n 3 "$T/whole" | names_from)" "one $none $none $none"
	err_has 'file: is cut short before _etext'
	expect_equal "$(head -n 4 "$T/whole" | head -c -3 | names_from)" "one $none $none $none"
	expect_equal "$({ cat "$T/whole" && printf ffffffffc00; } | names_from)" "one two three $none"
	err_has 'file: its last line has no newline'
}

test_kallsyms_that_is_cut_among_the_modules_names_none_of_the_last() {
	printf 'ffffffff81000%s T %s\n' 000 _stext 400 _etext >"$T/core"
	printf 'ffffffffc000%s %s %s\t[%s]\n' 4000 t first a 4800 d __this_module a \
		0200 t high m 0000 t low m 0100 t middle m 0800 d __this_module m \
		8000 t last z 8800 d __this_module z | cat "$T/core" - >"$T/whole"
	for later in '' 'mmap pid=-1 start=0xffffffffc0008000 len=0x1000 path=[z]'; do
		mkcapture "$T/perf.data" <<-EOF
			event period=1
			mmap pid=-1 start=0xffffffff81000000 pgoff=0xffffffff81000000 len=0x400 path=[kernel.kallsyms]_stext
			$later
			sample chain=kernel,0xffffffffc0004010
			sample chain=kernel,0xffffffffc0000110
		EOF
		expect_equal 'first middle' "$(names_from <"$T/whole")"
		expect_equal 'first [unknown]' "$(head -n 6 "$T/whole" | names_from)"
		err_has 'cut short among the symbols of [m]'
		grep -v __this_module "$T/whole" >"$T/code" && mv "$T/code" "$T/whole"
		sed -i '3i ffffffffc0004400 t second\t[a]' "$T/whole"
	done
}

test_address_that_is_cut_short_is_not_believed() {
	save_files
	record
	head -c -3 "$T/proc-sections" >"$T/file"
	run postperf maps -i "$T/perf.data" --proc-sections "$T/file"
	out_has demo_fs
	out_lacks demo_hash
	err_has 'file: its last line has no newline'
}

test_module_list_in_utf_16_is_found_among_the_images() {
	save_files
	record
	mkdir "$T/in" && retype utf16 <"$T/proc-modules" >"$T/in/modules"
	expect_equal "$(names --symfs $X86/root --kaslr-offset 0x1e00000 --no-infer --images "$T/in")" "$ALL"
}

test_jit_map_is_read_like_the_other_files() {
	printf '%s\n' '1000 100 one' '1100 100 two' '1200 100 three' >"$T/whole"
	{
		printf '%s\n' 'event period=1' 'mmap2 start=0x1000 len=0x1000 path=//anon'
		printf 'sample chain=user,0x%s\n' 1010 1110 1210
	} | mkcapture "$T/perf.data"
	for form in clean crlf cr bom utf16 blank prompt spaces pager; do
		retype $form <"$T/whole" >"$T/perf-1.map"
		expect_equal "$(names --images "$T/perf-1.map")" 'one two three'
		expect_empty "$T/err"
	done
	head -c -3 "$T/whole" >"$T/perf-1.map"
	expect_equal "$(names --images "$T/perf-1.map")" 'one two [unknown]'
	expect_one_message 'perf-1.map: its last line has no newline'
	sed '1s/./\x00/g' "$T/whole" >"$T/perf-1.map"
	expect_equal "$(names --images "$T/perf-1.map")" '[unknown] two three'
	expect_one_message 'perf-1.map: line 1 cannot be read'
	: >"$T/perf-1.map"
	names --images "$T/perf-1.map" >/dev/null
	expect_one_message 'perf-1.map: is empty'
}

test_bundle_keeps_nothing_but_the_entries_of_a_log() {
	save_files
	echo '1000 100 one' >"$T/perf-1.map"
	record "$(printf '%s\n' "include $X86/maps.txt" 'mmap2 start=0x1000 len=0x1000 path=//anon' 'sample chain=user,0x1010')"
	set --
	for file in kallsyms proc-modules proc-sections perf-1.map; do
		sed -i '1i $ login secret
			1a secret
			$a $ echo secret' "$T/$file"
		[ $file = perf-1.map ] || set -- "$@" --$file "$T/$file"
	done
	run postperf bundle -i "$T/perf.data" "$@" --images "$T/perf-1.map" -o "$T/case.tar.zst"
	err_has 'before you pass the bundle on' 'the names of JIT code'
	zstd -d <"$T/case.tar.zst" >"$T/contents"
	expect_has "$T/contents" '1000 100 one' 'demo_fs 8192' 'demo_fs .text' vfs_read
	expect_lacks "$T/contents" secret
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
	for name in System.map SYSTEM.MAP 'System (1).map' system_map.txt; do
		cp "$T/other" "$T/$name"
		for option in --kallsyms --images; do
			expect_equal "$(names $option "$T/$name")" '[unknown] [unknown] [unknown] [unknown] vfs_read'
		done
	done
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
