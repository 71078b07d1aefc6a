# shellcheck shell=sh
# shellcheck disable=SC3045 # dash and bash both have ulimit -v
# Archives that ask for more memory or time than any real one does.

TOO_LARGE='it has a name, link or header of more than 1 MiB'
DICTIONARY='it is compressed with too large a dictionary'

# usage: refused MESSAGE <ARCHIVE
# It goes inside a tar, where its name is enough to have it opened.
refused() {
	cat >"$T/inner.rpm"
	tar -cf "$T/bad.tar" -C "$T" inner.rpm
	(
		[ "$VARIANT" != release ] || ulimit -v 300000
		run_status 1 timeout 120 postperf script -j1 -i testdata/machines/s390x/perf.data \
			--images "$T/bad.tar"
	)
	expect_one_message "bad.tar: $1"
}

# usage: damaged <ARCHIVE
# libarchive bounds these fields itself.
damaged() {
	cat >"$T/bad.tar"
	(
		[ "$VARIANT" != release ] || ulimit -v 300000
		run timeout 120 postperf script -j1 -i testdata/machines/s390x/perf.data --images "$T/bad.tar"
	)
	err_has 'bad.tar: it' 'cut short'
}

# usage: bytes HEX...
bytes() {
	for byte in $(echo "$*" | sed 's/[^ ][^ ]/& /g'); do
		printf '%b' "\\0$(printf %o "0x$byte")"
	done
}

zeros() {
	head -c "$1" /dev/zero
}

# usage: in_rpm <PAYLOAD
# A lead, and two empty headers.
in_rpm() {
	bytes edabeedb0300 && zeros 90
	bytes 8eade801 && zeros 12
	bytes 8eade801 && zeros 12
	cat
}

# usage: new_cpio MAGIC MODE SIZE NAME_SIZE
new_cpio() {
	printf '%s%08d%08x%032d%08x%032d%08x%08da\0' "$1" 1 "$2" 0 "$3" 0 "$4" 0
}

test_cpio_with_a_huge_name() {
	for magic in 070701 070702; do
		new_cpio $magic 0100644 0 0xf0000000 | refused "$TOO_LARGE"
	done
	for compressor in cat gzip bzip2 xz 'xz --format=lzma' zstd; do
		{ new_cpio 070701 0100644 0 2 && new_cpio 070701 0100644 0 0xf0000000 && zeros 3000000; } |
			$compressor | in_rpm | refused "$TOO_LARGE"
	done
}

test_cpio_with_a_huge_link() {
	new_cpio 070701 0120777 0xf0000000 2 | refused "$TOO_LARGE"
	printf '070707%012d120777%035d00000237777777777a\0' 0 0 | refused "$TOO_LARGE"
	bytes 71c7 00000000 a1ff 000000000001000000000000 0002 f0000000 6100 | in_rpm | refused "$TOO_LARGE"
	bytes c771 00000000 ffa1 000000000100000000000000 0200 00f00000 6100 | in_rpm | refused "$TOO_LARGE"
}

test_cpio_header_behind_damage_is_not_read() {
	{ new_cpio 070701 0100644 0 2 && echo junk && new_cpio 070701 0100644 0 0xf0000000; } >"$T/bad.cpio"
	[ "$VARIANT" != release ] || ulimit -v 300000
	run timeout 60 postperf script -j1 -i testdata/machines/s390x/perf.data --images "$T/bad.cpio"
	err_has 'bad.cpio: it is damaged: a member has no header'
}

test_cpio_with_too_many_hard_links() {
	yes "$(printf '070701%08d%08x%016d%08x%048d%08x%08da' 1 0100644 0 2 0 2 0)" | head -n 65537 |
		tr '\n' '\0' | refused 'it is a cpio with more than 65536 directories and hard links'
}

# usage: tar_header TYPE SIZE [IS_EXTENDED]
tar_header() {
	{
		printf a && zeros 99 && printf '%07o\0%07o\0%07o\0%011o\0%011o\0%8s%s' 420 0 0 "$2" 0 '' "$1"
		zeros 100 && printf 'ustar  \0' && zeros 121
		printf '%011o\0' 0 0 0 0 0 0 0 0 && bytes "${3:-00}" && zeros 29
	} >"$T/header"
	sum=$(od -An -v -tu1 "$T/header" | awk '{ for (i = 1; i <= NF; i++) sum += $i } END { print sum }')
	head -c 148 "$T/header" && printf '%06o\0 ' "$sum" && tail -c 356 "$T/header"
}

test_tar_with_a_huge_name_or_extended_header() {
	for type in L K x g; do
		{ tar_header 0 0 && tar_header $type 0xf0000000 && zeros 1024; } | damaged
	done
}

test_tar_with_an_endless_map_of_holes() {
	{ tar_header S 0 01 && zeros 200000000 | tr '\0' 1; } | zstd | refused "$TOO_LARGE"
}

test_ar_with_huge_names() {
	printf '!<arch>\n%-48s%-10s`\nname' // 1000000000 | refused "$TOO_LARGE"
	printf '!<arch>\n%-48s%-10s`\nname' '#1/1000000000' 1000000000 | damaged
}

# usage: zip_header METHOD STORED_SIZE EXTRA_SIZE
zip_header() {
	bytes 504b0304 3f00 0000 "$1" 0000000000000000 "$2" 10000000 0100 "$3" 61
}

test_zip_with_a_huge_link_or_dictionary() {
	{ zip_header 0000 00000008 0b00 && bytes 786c 0700 05 1e03 0000ffa1; } | refused "$TOO_LARGE"
	{ zip_header 0e00 20000000 0000 && bytes 0914 0500 5d 000000f0 && zeros 32; } | refused "$DICTIONARY"
	{ zip_header 5f00 20000000 0000 && huge_xz; } | refused "$DICTIONARY"
}

# usage: little_endian NUMBER
little_endian() {
	printf %08x "$1" | sed 's/\(..\)\(..\)\(..\)\(..\)/\4\3\2\1/'
}

# gzip ends with the checksum and the size, as a zip's header has them.
test_zip_with_xz_inside_is_read() {
	program=testdata/machines/s390x/root/usr/bin/reader
	xz <$program >"$T/member"
	{
		bytes 504b0304 3f00 0000 5f00 00000000 && gzip <$program | tail -c 8 | head -c 4
		bytes "$(little_endian "$(wc -c <"$T/member")")" "$(little_endian "$(wc -c <$program)")" 0600 0000
		printf reader && cat "$T/member" && bytes 504b0506 && zeros 18
	} >"$T/images.zip"
	run postperf script -i testdata/machines/s390x/perf.data --images "$T/images.zip"
	out_has count_lines
}

# The headers of a stream and of a block with a dictionary of 4 GiB, each with its CRC-32.
huge_xz() {
	bytes fd377a585a00 0000 ff12d941 0200210128000000 e6a011b3 && zeros 32
}

test_payload_with_a_huge_dictionary() {
	{ bytes 5d 000000f0 ffffffffffffffff && zeros 32; } | in_rpm | refused "$DICTIONARY"
	huge_xz | in_rpm | refused "$DICTIONARY"
	huge_xz | refused "$DICTIONARY"
	{ bytes 28b52ffd 00 a0 && zeros 32; } | refused "$DICTIONARY"
}

test_named_file_with_a_huge_dictionary() {
	huge_xz | tee "$T/sent" >"$T/sent.tar.xz"
	[ "$VARIANT" != release ] || ulimit -v 300000
	for name in sent sent.tar.xz; do
		run_status 1 timeout 60 postperf script -j1 -i testdata/machines/s390x/perf.data --images "$T/$name"
		expect_one_message "$name: " 'compressed with too large a dictionary'
	done
}

test_capture_with_a_huge_dictionary() {
	huge_xz >"$T/perf.data.xz"
	{ bytes 28b52ffd 00 a0 && zeros 32; } >"$T/perf.data.zst"
	[ "$VARIANT" != release ] || ulimit -v 300000
	for name in perf.data.xz perf.data.zst; do
		run_status 1 timeout 60 postperf script -j1 -i "$T/$name"
		expect_one_message "$name: " "$DICTIONARY"
	done
}

test_gzip_with_an_endless_name() {
	{ bytes 1f8b0808 00000000 0003 && yes | head -c 3000000; } | in_rpm | damaged
}

test_archive_compressed_over_and_over() {
	new_cpio 070701 0100644 0 2 | gzip | gzip | gzip | gzip | in_rpm |
		refused 'it is compressed more than 4 times over'
}

# The inner layer is one frame to be skipped, so nothing comes out of it.
test_expansion_between_layers_counts() {
	{ bytes 502a4d18 000000f0 && zeros 300000000; } | zstd | in_rpm |
		refused 'it expands more than 2000 times'
}

test_sparse_file_that_expands_without_bound() {
	truncate -s 100G "$T/vmlinux"
	tar -cS -C "$T" vmlinux | refused 'it expands more than 2000 times'
}

# An ar header is the smallest that there is.
test_too_many_members() {
	release_only
	member=$(printf '%-16s%-12s%-6s%-6s%-8s%-10s`' a.c 0 0 0 644 0)
	{ echo '!<arch>' && yes "$member" | head -n 2000001; } | gzip -1 |
		refused 'it has more than 2000000 members'
}

test_long_name_of_an_inner_archive_counts_for_each_member() {
	release_only
	member=$(printf '%-16s%-12s%-6s%-6s%-8s%-10s`' a 0 0 0 100644 0)
	{ echo '!<arch>' && yes "$member" | head -n 1000000; } | gzip -1 >"$T/many.deb"
	tar -cf "$T/bad.tar" -C "$T" --transform "s|^|$(printf %04000d 0)/|" many.deb
	ulimit -v 1000000
	run_status 1 timeout 120 postperf script -j1 -i testdata/machines/s390x/perf.data --images "$T/bad.tar"
	expect_one_message '256 MB of names'
}
