#include "analyzer/views/doctor/fetch_script.h"

/* The folder gets the layout of debuginfod's own cache, which --images knows. */
static const char opening[] =
	"#!/bin/sh\n"
	"# usage: sh THIS_SCRIPT [FOLDER]\n"
	"# Fetches the images that a capture lacks into FOLDER (images), for postperf --images FOLDER.\n"
	"# It asks the servers in DEBUGINFOD_URLS, and tells them nothing but build ids.\n"
	"folder=${1:-images} missed=0\n"
	"command -v debuginfod-find >/dev/null ||\n"
	"\t{ echo 'debuginfod-find is not installed; it comes with debuginfod or elfutils' >&2; exit 1; }\n"
	"mkdir -p -- \"$folder\" || exit\n"
	"\n"
	"# usage: keep NAME FETCHED_FILE\n"
	"keep() {\n"
	"\t[ -f \"$2\" ] && mkdir -p -- \"$folder/${1%/*}\" && cp -f -- \"$2\" \"$folder/$1.partial\" &&\n"
	"\t\tmv -f -- \"$folder/$1.partial\" \"$folder/$1\" && return\n"
	"\techo \"not fetched: $1\" >&2\n"
	"\tmissed=1\n"
	"}\n";

static void put_fetch(struct buffer *out, const char *kind, const struct build_id *id,
		      const char *server)
{
	struct build_id_text text = build_id_text(id);

	buffer_printf(out, "keep %s/%s \"$(", text.hex, kind);
	if (server)
		buffer_printf(out, "DEBUGINFOD_URLS=${DEBUGINFOD_URLS:-%s} ", server);
	buffer_printf(out, "debuginfod-find %s %s)\"\n", kind, text.hex);
}

void put_fetch_script(struct buffer *out, const struct diagnosis *diagnosis)
{
	buffer_puts(out, opening);
	vector_for_each(finding, &diagnosis->images) {
		const struct request *request = &finding->request;

		if (finding->account.dwz_id.size) {
			buffer_puts(out, "\n# The dwz file of ");
			buffer_put_safe(out, finding->object->name);
			buffer_putc(out, '\n');
			put_fetch(out, "debuginfo", &finding->account.dwz_id,
				  server_for(finding->object, diagnosis->release));
		}
		if (!image_status_lacks_names(finding->status))
			continue;
		buffer_puts(out, "\n# ");
		buffer_put_safe(out, finding->object->name);
		if (!request->build_id) {
			buffer_puts(
				out,
				" has no build id that a server could know; see 'postperf doctor'\n");
			continue;
		}
		buffer_putc(out, '\n');
		put_fetch(out, "debuginfo", request->build_id, request->server);
		if (!finding->account.code_file)
			put_fetch(out, "executable", request->build_id, request->server);
	}
	buffer_puts(out, "\nexit $missed\n");
}
