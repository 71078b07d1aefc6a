#include "analyzer/cli/version.h"

#include <archive.h>
#include <bpf/libbpf_version.h>
#include <bzlib.h>
#include <capstone.h>
#include <curses.h>
#include <elfutils/version.h>
#include <jansson.h>
#include <lz4.h>
#include <lzma.h>
#include <nettle/version.h>
#include <seccomp.h>
#include <xxhash.h>
#include <zlib.h>
#include <zstd.h>

#include "analyzer/version.h"

/*
 * The versions of elfutils, jansson and libbpf are those compiled against; the rest are as loaded.
 * libbpf's own call is in a header that clashes with capstone 5's.
 */
void put_version(struct buffer *out)
{
	const struct scmp_version *seccomp = seccomp_version();
	unsigned int xxhash = XXH_versionNumber();
	int major, minor;

	cs_version(&major, &minor);
	buffer_puts(out, "postperf " VERSION "\n");
	buffer_printf(out, "  elfutils %d.%d\n", _ELFUTILS_VERSION / 1000,
		      _ELFUTILS_VERSION % 1000);
	buffer_printf(out, "  capstone %d.%d\n", major, minor);
	buffer_printf(out, "  zstd %s\n", ZSTD_versionString());
	buffer_printf(out, "  liblzma %s\n", lzma_version_string());
	buffer_printf(out, "  zlib %s\n", zlibVersion());
	buffer_printf(out, "  bzip2 %s\n", BZ2_bzlibVersion());
	buffer_printf(out, "  lz4 %s\n", LZ4_versionString());
	buffer_printf(out, "  nettle %d.%d\n", nettle_version_major(), nettle_version_minor());
	buffer_printf(out, "  xxhash %u.%u.%u\n", xxhash / 10000, xxhash / 100 % 100, xxhash % 100);
	buffer_printf(out, "  %s\n", archive_version_string());
	buffer_printf(out, "  jansson %s\n", JANSSON_VERSION);
	buffer_printf(out, "  libbpf %d.%d\n", LIBBPF_MAJOR_VERSION, LIBBPF_MINOR_VERSION);
	buffer_printf(out, "  libseccomp %u.%u.%u\n", seccomp->major, seccomp->minor,
		      seccomp->micro);
	buffer_printf(out, "  %s\n", curses_version());
#ifdef HAVE_LIBIBERTY
	buffer_puts(out, "  libiberty, linked statically under the LGPL\n");
#else
	buffer_puts(out, "  no libiberty, so C++ and Rust names stay mangled\n");
#endif
}
