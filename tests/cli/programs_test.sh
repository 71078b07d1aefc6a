# shellcheck shell=sh
# A program's file is held against its maps and samples, and damage in an image is not believed.

ID=00112233445566778899aabbccddeeff00112233
CALL=e800000000

# usage: program NAME [TYPE] [CODE] <MORE_RECIPE
# Two pages of code at 0x401000, with one function in each. By default the code is all calls.
program() {
	{
		echo "elf machine=x86_64 type=${2:-exec}"
		echo "section name=.text addr=0x401000 offset=0x1000 size=0x2000 fill=0x90 data=$(
			seq 40 | sed "s/.*/${3:-$CALL}/" | tr -d '\n')"
		echo 'symbol name=first value=0x401000 size=0x1000'
		echo 'symbol name=second value=0x402000 size=0x1000'
		cat
	} | mkelf "$T/$1"
}

# usage: capture <RECIPE
capture() {
	{ printf 'event period=1\nheader arch=x86_64\n' && cat; } | mkcapture "$T/perf.data"
}

# usage: expect_names NAMES OPTION...
expect_names() {
	wanted=$1
	shift
	run postperf script -i "$T/perf.data" -G -F ip,sym "$@"
	expect_equal "$wanted" "$(awk '{ print $2 }' "$T/out" | uniq | xargs)"
}

MAP='mmap2 start=0x401000 len=0x2000 pgoff=0x1000 path=/app'

test_code_that_moved_in_its_file_is_matched_by_address() {
	for form in exec:0x401000 dyn:0x7f0000401000; do
		echo "build_id id=$ID" | program app "${form%:*}"
		capture <<-EOF
			mmap2 start=${form#*:} len=0x2000 pgoff=0x2000 path=/app build_id=$ID
			sample chain=user,${form#*:}+5
			sample chain=user,${form#*:}+0x1005
		EOF
		expect_names 'first second' --images "$T/app"
	done
}

test_file_that_does_not_fit_its_map_is_refused() {
	program app </dev/null
	printf '%s\n' "$MAP" 'sample chain=user,0x401005' | capture
	expect_names first --images "$T/app"
	for map in 'len=0x1000 pgoff=0x1000' 'len=0x9000 pgoff=0x1000' 'len=0x2000 pgoff=0x2000'; do
		printf '%s\n' "mmap2 start=0x401000 $map path=/app" 'sample chain=user,0x401005' | capture
		expect_names '[unknown]' --images "$T/app"
		err_has /app 'does not fit the recorded map'
	done
}

test_map_that_was_split_still_fits() {
	program app </dev/null
	capture <<-EOF
		mmap2 start=0x401000 len=0x1000 pgoff=0x1000 path=/app
		mmap2 start=0x402000 len=0x1000 pgoff=0x2000 path=/app
		sample chain=user,0x402005
	EOF
	expect_names second --images "$T/app"
}

test_addresses_that_contradict_a_file_refuse_it() {
	program app </dev/null
	mkdir "$T/other"
	program other/app exec 4883c003 </dev/null
	printf '%s\n' "$MAP" 'sample chain=user,0x402000,0x401005,0x40100a,0x40100f' | capture
	expect_names second --images "$T/app"
	expect_names '[unknown]' --images "$T/other/app"
	err_has '3 of 3 return addresses follow no call'
	expect_names second --symfs "$T/other" --images "$T/app"
	{ echo "$MAP" && printf 'sample chain=user,0x401000+%s\n' 5 10 15; } | capture
	expect_names first --images "$T/app"
	expect_names '[unknown]' --images "$T/other/app"
	err_has '3 of 3 sampled addresses start no instruction'
}

# usage: two_runs EARLIER_FILE LATER_FILE RETURNS
two_runs() {
	capture <<-EOF
		build_id path=/app id=$ID
		$MAP pid=7 $1
		$(seq -f 'sample pid=7 chain=user,0x401000,0x401000+%g' 5 5 $((5 * $3)))
		$MAP pid=8 $2
		sample pid=8 chain=user,0x402000
	EOF
}

test_header_id_is_only_that_of_the_last_file_at_a_path() {
	echo "build_id id=$ID" | program app
	two_runs inode=501 inode=502 2
	expect_names '[unknown] second' --images "$T/app"
	err_has 'several files ran from that path'
	two_runs 'inode=501 generation=1' 'inode=501 generation=2' 2
	expect_names '[unknown] second' --images "$T/app"
	two_runs inode=501 'inode=501 generation=2' 2
	expect_names 'first second' --images "$T/app"
	two_runs inode=501 inode=502 20
	expect_names 'first second' --images "$T/app"
}

test_debug_file_with_other_addresses_is_not_joined() {
	mkelf "$T/app" <<-EOF
		elf machine=x86_64 type=dyn
		section name=.text addr=0x402000 offset=0x1000 size=0x2000 fill=0x90
		build_id id=$ID
	EOF
	echo "build_id id=$ID" | program app.debug dyn
	printf '%s\n' "$MAP build_id=$ID" 'sample chain=user,0x401005' | capture
	expect_names '[unknown]' --images "$T/app" --images "$T/app.debug"
	err_has 'app.debug: is not used'
}

test_symbol_with_no_size_ends_where_the_tables_start_a_function() {
	mkelf "$T/app" <<-EOF
		elf machine=x86_64 type=exec
		section name=.text addr=0x401000 offset=0x1000 size=0x2000 fill=0x90
		symbol name=stub value=0x401000
		section name=.eh_frame addr=0x404000 flags=alloc width=4 words=12,0,0x78010001,16,20,20,0x401010,0,0x20,0
	EOF
	{ echo "$MAP" && printf 'sample chain=user,0x401000+%s\n' 15 16; } | capture
	expect_names 'stub [unknown]' --images "$T/app"
}

# usage: zero FILE SECTION OFFSET COUNT
zero() {
	need_program readelf
	start=$(readelf -SW "$1" | sed 's/^.*\] //' | awk -v name="$2" '$1 == name { print $4 }')
	dd if=/dev/zero of="$1" bs=1 seek=$((0x$start + $3)) count="$4" conv=notrunc 2>/dev/null
}

test_damaged_symbol_table_lends_no_neighbours_name() {
	{ echo "$MAP" && printf 'sample chain=user,0x401000+%s\n' 0x110 0x210 0x310; } | capture
	for damage in '.symtab 48 48' '.strtab 10 7'; do
		mkelf "$T/app" <<-EOF
			elf machine=x86_64 type=exec
			section name=.text addr=0x401000 offset=0x1000 size=0x2000 fill=0x90
			symbol name=label value=0x401000 type=notype
			symbol name=alpha value=0x401100 size=0x100
			symbol name=beta value=0x401200 size=0x100
			symbol name=gamma value=0x401300 size=0x100
		EOF
		expect_names 'alpha beta gamma' --images "$T/app"
		# shellcheck disable=SC2086
		zero "$T/app" $damage
		expect_names '[unknown] gamma' --images "$T/app"
		err_has "$T/app: its symbol table is damaged"
	done
}

lines_of() {
	run postperf annotate --json -x "$1" second
	jq -r '.functions[].instructions[] | .address + " " + (.source[]? | "\(.function) \(.line)")' "$T/out"
}

test_zeros_in_dwarf_lose_lines_and_change_none() {
	need_program jq
	lines_of testdata/dwarf/gcc5 >"$T/whole"
	for damage in '.debug_line -60 8' '.debug_info -90 40'; do
		cp testdata/dwarf/gcc5 "$T/app"
		# shellcheck disable=SC2086
		set -- $damage
		size=$(readelf -SW "$T/app" | sed 's/^.*\] //' | awk -v name="$1" '$1 == name { print $5 }')
		zero "$T/app" "$1" $((0x$size + $2)) "$3"
		lines_of "$T/app" >"$T/damaged"
		err_has 'app: its DWARF is damaged'
		expect_equal '' "$(awk 'NR == FNR { known[$1, $3]; next } $3 && !(($1, $3) in known)' \
			"$T/whole" "$T/damaged")"
	done
}

test_source_of_another_version_gives_no_text() {
	mkdir "$T/tree"
	cp testdata/dwarf/*.[ch] "$T/tree"
	for compiler in gcc5 gcc4 clang5 clang4; do
		run postperf annotate --json -x testdata/dwarf/$compiler --source-dir "$T/tree" second
		out_has '"text"'
		expect_empty "$T/err"
	done
	for file in first.c second.c inner.h; do
		{ echo '/* A new first line. */' && cat testdata/dwarf/$file; } >"$T/tree/$file"
	done
	for compiler in gcc5 gcc4 clang5 clang4; do
		run postperf annotate --json -x testdata/dwarf/$compiler --source-dir "$T/tree" second
		out_lacks '"text"'
		err_has 'second.c: the source tree has another version'
	done
}

test_full_source_path_has_the_compile_directory() {
	echo 'sample pid=100 chain=user,count_lines' | capture_on x86_64
	run postperf report -i "$T/perf.data" --symfs "$ROOT" -s srcfile --full-source-path
	out_has ' /src/reader.c'
}

test_dwz_file_of_strings_alone_is_read() {
	run postperf annotate --json -x testdata/dwarf/gcc5-strings --images testdata/dwarf/strings.dwz main
	expect_empty "$T/err"
	expect_equal long_shared_name "$(jq -r '.functions[0].instructions[0].source[0].function' "$T/out")"
}

test_no_ops_that_start_a_function_have_its_first_line() {
	run postperf annotate --json -x testdata/dwarf/gcc5-no-ops after
	expect_equal 'nop 5' "$(jq -r '.functions[0].instructions[0] | "\(.mnemonic) \(.source[0].line)"' "$T/out")"
}

test_doctor_tells_of_damage_inside_dwarf_and_of_missing_code() {
	mkdir "$T/in"
	cp testdata/machines/s390x/root/usr/bin/reader "$T/in/reader"
	zero "$T/in/reader" .debug_line 60 40
	run postperf doctor -i testdata/machines/s390x/perf.data --images "$T/in/reader"
	out_has 'reader: its DWARF is damaged'
	out_lacks 'no code'
	rm "$T/in/reader"
	find testdata/images/split -type f -name '*.debug' -exec cp {} "$T/in" ';'
	run postperf doctor -i testdata/machines/s390x/perf.data --images "$T/in"
	out_has 'reader has symbols but no code'
}
