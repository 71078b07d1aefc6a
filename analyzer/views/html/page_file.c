#include "analyzer/views/html/page_file.h"

#define ZLIB_CONST
#include <nettle/base64.h>
#include <zlib.h>

#include "formats/profile/markup.h"

#define GZIP_WINDOW_BITS (MAX_WBITS + 16)
#define GZIP_LEVEL 4 /* higher ones take far longer over columns of numbers, for little */
#define PIECE 16384
#define PAGE_MOST_DATA 500000000 /* the longest string that Chromium has */

/* clang-format off */
static const char style[] =
#include "analyzer/views/html/page.css.inc"
#include "analyzer/views/html/narrow.css.inc"
	;

static const char body[] =
#include "analyzer/views/html/body.html.inc"
	;

/* One script. The files only declare things, but for the last, which starts the page. */
static const char script[] =
#include "analyzer/views/html/script/activity.js.inc"
#include "analyzer/views/html/script/address.js.inc"
#include "analyzer/views/html/script/capture.js.inc"
#include "analyzer/views/html/script/code.js.inc"
#include "analyzer/views/html/script/comparison.js.inc"
#include "analyzer/views/html/script/data.js.inc"
#include "analyzer/views/html/script/details.js.inc"
#include "analyzer/views/html/script/differences.js.inc"
#include "analyzer/views/html/script/dom.js.inc"
#include "analyzer/views/html/script/events.js.inc"
#include "analyzer/views/html/script/filter_bar.js.inc"
#include "analyzer/views/html/script/findings.js.inc"
#include "analyzer/views/html/script/flame.js.inc"
#include "analyzer/views/html/script/flame_file.js.inc"
#include "analyzer/views/html/script/flame_paint.js.inc"
#include "analyzer/views/html/script/frames.js.inc"
#include "analyzer/views/html/script/functions.js.inc"
#include "analyzer/views/html/script/keys.js.inc"
#include "analyzer/views/html/script/lanes.js.inc"
#include "analyzer/views/html/script/machine.js.inc"
#include "analyzer/views/html/script/modules.js.inc"
#include "analyzer/views/html/script/profile.js.inc"
#include "analyzer/views/html/script/scene.js.inc"
#include "analyzer/views/html/script/search.js.inc"
#include "analyzer/views/html/script/selection.js.inc"
#include "analyzer/views/html/script/table.js.inc"
#include "analyzer/views/html/script/waits.js.inc"
#include "analyzer/views/html/script/page.js.inc"
	;
/* clang-format on */

static void put_head(struct buffer *out, const char *title)
{
	buffer_puts(out,
		    "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
		    "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
		    "script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data:\">\n"
		    "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
		    "<link rel=\"icon\" href=\"data:,\">\n<title>");
	markup_put_text(out, title);
	buffer_printf(out, "</title>\n<style>\n%s</style>\n</head>\n<body class=\"loading\">\n%s",
		      style, body);
}

static struct pp_error *put_packed(z_stream *gzip, struct output *output)
{
	char text[BASE64_ENCODE_LENGTH(PIECE) + BASE64_ENCODE_FINAL_LENGTH];
	struct base64_encode_ctx base64;
	uint8_t packed[PIECE];
	int status;

	base64_encode_init(&base64);
	do {
		gzip->next_out = packed;
		gzip->avail_out = PIECE;
		status = deflate(gzip, Z_FINISH);
		buffer_put(&output->text, text,
			   base64_encode_update(&base64, text, PIECE - gzip->avail_out, packed));
		TRY(output_drain(output));
	} while (status == Z_OK);
	buffer_put(&output->text, text, base64_encode_final(&base64, text));
	return status == Z_STREAM_END ? NULL : error_no_memory();
}

struct pp_error *page_file_write(const char *title, const struct buffer *json,
				 struct output *output)
{
	z_stream gzip = { .next_in = (const Bytef *)json->data, .avail_in = (uInt)json->size };
	struct pp_error *error;

	TRY(buffer_check(json));
	if (json->size > PAGE_MOST_DATA)
		return error_new(
			PP_ELIMIT,
			"the page would hold more than a browser can open; choose fewer samples with --time, --comms or -e, or shorter stacks with --max-stack");
	put_head(&output->text, title);
	buffer_puts(&output->text, "<script id=\"data\" type=\"application/gzip\">\n");
	if (deflateInit2(&gzip, GZIP_LEVEL, Z_DEFLATED, GZIP_WINDOW_BITS, MAX_MEM_LEVEL,
			 Z_FILTERED) != Z_OK)
		return error_no_memory();
	error = put_packed(&gzip, output);
	deflateEnd(&gzip);
	TRY(error);
	buffer_printf(&output->text, "\n</script>\n<script>\n%s</script>\n</body>\n</html>\n",
		      script);
	return NULL;
}
