# shellcheck shell=sh
# What is installed, and that the manual page and the completions know every option.

# The descriptions are made by scripts, which a sanitizer does not see into.
describe() {
	release_only
	sh analyzer/packaging/describe.sh postperf "$1" >"$T/$1"
}

commands() {
	postperf --help | sed -n '/^Commands:/,/^$/s/^  \([^ ]*\).*/\1/p'
}

# With a colon between the two words of a command.
whole_commands() {
	for word in $(commands); do
		postperf "$word" --help | sed -n 's/^usage: postperf \([a-z0-9-]*\( [a-z]\+\)\?\) .*/\1/p'
	done | tr ' ' :
}

words_of() {
	echo "$1" | tr : ' '
}

options_of() {
	# shellcheck disable=SC2046 # one word or two
	postperf $(words_of "$1") --help | sed -n 's/^  \(-.,\|   \) --\(\[no-\]\)\{0,1\}\([^ ]*\).*/\3/p'
}

# usage: expect_options_of COMMAND FILE, which has a name on each line
expect_options_of() {
	options_of "$1" >"$T/options"
	[ -s "$T/options" ] || fail "$1 has no options"
	! grep -vxFf "$2" "$T/options" || fail "these options of $1 are missing"
}

# Installs what is already built: the compiler and flags of this run are not known here.
run_make() {
	release_only
	run make -s -o installable "$@"
}

test_version_names_the_libraries() {
	run postperf --version
	out_matches "^postperf $(sed -n 's/^VERSION := //p' Makefile)\$"
	out_matches '^  elfutils 0\.[0-9]+$'
	out_has capstone zstd liblzma zlib xxhash libarchive libbpf libseccomp libiberty
}

test_manual_page_has_every_command_and_option() {
	describe man
	sed 's/\\-/-/g; s/\[no-\]//' "$T/man" >"$T/text"
	expect_has "$T/text" '\fB-k, --vmlinux\fR \fIFILE\fR'
	grep -o -e '--[a-z0-9-]*\\fR' "$T/text" | sed 's/^--//; s/.fR$//' >"$T/described"
	expect_has "$T/text" '\fBpostperf sched timehist\fR [OPTION]' '\fB-N, --node-info\fR'
	for command in $(whole_commands); do
		expect_has "$T/text" ".SS \"${command%:*}: " "\\fBpostperf $(words_of "$command")\\fR"
		expect_options_of "$command" "$T/described"
	done
}

test_manual_page_is_valid_roff() {
	need_program groff
	describe man
	run groff -man -ww -Tascii -P-cbou "$T/man"
	expect_empty "$T/err"
	out_has 'EXIT STATUS'
}

# usage: complete_in_bash WORD...
complete_in_bash() {
	bash -c '. "$0"; COMP_WORDS=(postperf "$@") COMP_CWORD=$#; _postperf; printf "%s\n" "${COMPREPLY[@]}"' \
		"$T/bash" "$@"
}

test_bash_completes_every_command_and_option() {
	need_program bash
	describe bash
	expect_equal report "$(complete_in_bash rep)"
	expect_equal --no-children "$(complete_in_bash report --no-ch)"
	expect_equal 'latency timehist' "$(complete_in_bash sched '' | xargs)"
	expect_equal contention "$(complete_in_bash lock -i perf.data con)"
	expect_equal '' "$(complete_in_bash lock -i con)"
	expect_equal --pids "$(complete_in_bash sched -i perf.data latency --pids)"
	expect_equal '' "$(complete_in_bash sched timehist --pids)"
	for command in $(whole_commands); do
		expect_equal "${command%:*}" "$(complete_in_bash "${command%:*}")"
		# shellcheck disable=SC2046 # one word or two
		complete_in_bash $(words_of "$command") -- | sed -n 's/^--//p' >"$T/offered"
		expect_options_of "$command" "$T/offered"
	done
}

# usage: complete_in_zsh WORDS, which prints what it would hand to the completion system
complete_in_zsh() {
	zsh -fc '_arguments compadd() { print -rl -- "$@" }; words=(postperf $=1 -); CURRENT=$#words; . $0' \
		"$T/zsh" "$1"
}

test_zsh_is_told_of_every_option() {
	need_program zsh
	describe zsh
	expect_equal 'latency timehist' "$(complete_in_zsh sched | xargs)"
	for command in $(whole_commands); do
		complete_in_zsh "$(words_of "$command")" | sed -n 's/^\*--\([^=[]*\)[=[].*/\1/p' >"$T/offered"
		expect_options_of "$command" "$T/offered"
	done
}

test_uninstall_removes_all_that_install_put() {
	run_make install DESTDIR="$T/stage" PREFIX=/opt/p
	cd "$T/stage/opt/p" || exit
	run bin/postperf --version
	run ls share/man/man1/postperf.1 share/bash-completion/completions/postperf \
		share/zsh/site-functions/_postperf share/doc/postperf/LICENSE lib/libpostperf.so
	for page in "$OLDPWD"/*.md "$OLDPWD/docs"; do
		diff -r "$page" "share/doc/postperf/${page##*/}"
	done
	expect_has lib/pkgconfig/postperf.pc libdir=/opt/p/lib
	cd "$OLDPWD" || exit
	run_make uninstall DESTDIR="$T/stage" PREFIX=/opt/p
	expect_equal '' "$(find "$T/stage" ! -type d)"
}

test_library_exports_just_what_its_header_declares() {
	run_make install DESTDIR="$T/stage" PREFIX=/usr
	grep -v '^ *\(/\*\|\*\)' analyzer/library/postperf.h | grep -o 'postperf_[a-z_]*(' | tr -d '(' |
		grep -v '_fn$' | sort >"$T/declared"
	expect_has "$T/declared" postperf_capture_open
	nm -D --defined-only "$T/stage/usr/lib/libpostperf.so" | awk '$2 != "A" { sub(/@.*/, "", $3); print $3 }' |
		sort | expect_same "$T/declared" -
}

test_documented_library_example_builds_and_runs() {
	run_make install PREFIX="$T/prefix" LDCONFIG=:
	awk '/^```/ { is_c = $0 == "```c"; next } is_c' docs/library.md >"$T/example.c"
	flags=$(PKG_CONFIG_PATH="$T/prefix/lib/pkgconfig" pkg-config --cflags --libs postperf)
	# shellcheck disable=SC2086 # several words
	run ${CC:-cc} -std=c99 -pedantic -Wall -Wextra -Werror -o "$T/example" "$T/example.c" $flags
	run env LD_LIBRARY_PATH="$T/prefix/lib" "$T/example" testdata/machines/s390x/perf.data \
		testdata/machines/s390x/root
	expect_equal 100 "$(wc -l <"$T/out")"
	expect_equal 42 "$(grep -c '^reader 100 hash_round+' "$T/out")"
	expect_empty "$T/err"
}

test_source_archive_is_whole_and_reproducible() {
	mkdir "$T/first" "$T/second"
	run_make dist OUTPUT_DIR="$T/first"
	run_make dist OUTPUT_DIR="$T/second"
	cmp "$T"/first/postperf-*.tar.gz "$T"/second/postperf-*.tar.gz
	tar -xf "$T"/first/postperf-*.tar.gz -C "$T"
	for part in Makefile ./*.md LICENSE analyzer arch-* docs formats testdata tests; do
		diff -r "$part" "$T"/postperf-*/"$part"
	done
}

test_missing_library_is_named_with_its_package() {
	printf '#!/bin/sh\ncase "$*" in *capstone*) exit 1 ;; esac\nexec pkg-config "$@"\n' >"$T/pkg-config"
	chmod +x "$T/pkg-config"
	run_status 2 make -s BUILD="$T/build" PKG_CONFIG="$T/pkg-config" "$T/build/formats/base/json.o"
	err_has 'apt-get install libcapstone-dev' 'dnf install capstone-devel'
	err_lacks libelf-dev
}

# usage: install_with_apt_that_says ERROR
# Runs need.sh with a stand-in for apt-get, whose first two tries at each action fail with ERROR.
install_with_apt_that_says() {
	mkdir "$T/bin"
	cat >"$T/bin/apt-get" <<-EOF
		#!/bin/sh
		echo "\$2" >>"$T/actions"
		[ "\$(grep -c "\$2" "$T/actions")" -gt 2 ] || { echo 'E: $1' >&2; exit 100; }
	EOF
	printf '#!/bin/sh\necho 0\n' >"$T/bin/id"
	printf '#!/bin/sh\n' >"$T/bin/sleep"
	chmod +x "$T"/bin/*
	PATH=$T/bin:$PATH PKG_CONFIG=false sh analyzer/packaging/need.sh install build
}

test_library_that_is_too_old_is_named() {
	printf 'Name: capstone\nDescription: old\nVersion: 3.0.5\n' >"$T/capstone.pc"
	run_status 1 env PKG_CONFIG_PATH="$T" sh analyzer/packaging/need.sh check build
	err_has 'apt-get install libcapstone-dev' 'too old. The build needs capstone >= 4.0.'
}

test_installing_waits_for_the_locks_of_apt() {
	run install_with_apt_that_says 'Could not get lock /var/lib/apt/lists/lock. It is held by process 7'
	expect_equal 'update update update install install install' "$(xargs <"$T/actions")"
	err_has 'Waiting for another program'
	err_lacks 'Going on' 'E: '
}

test_installing_does_not_wait_on_other_errors() {
	run_status 1 install_with_apt_that_says 'Unable to locate package'
	expect_equal 'update install' "$(xargs <"$T/actions")"
	err_has 'Unable to locate package'
}
