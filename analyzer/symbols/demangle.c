#include "analyzer/symbols/demangle.h"

#include "formats/base/text.h"

#ifdef HAVE_LIBIBERTY

#include <libiberty/demangle.h>
#include <setjmp.h>

/* Back references let a short name expand exponentially. */
#define MAX_EXPANSION 65536
#define MAX_MANGLED 8192

typedef int demangler(const char *mangled, int options, demangle_callbackref put, void *context);

struct expansion {
	struct buffer *out;
	size_t limit;
	jmp_buf give_up;
};

static bool is_ascii(const char *text, size_t length)
{
	while (length--) {
		if (text[length] & 0x80)
			return false;
	}
	return true;
}

static void put_piece(const char *text, size_t length, void *context)
{
	struct expansion *expansion = context;

	buffer_put(expansion->out, text, length);
	/* A jump is the only way out. libiberty holds heap memory only while it puts punycode. */
	if ((expansion->out->size > expansion->limit || expansion->out->failed) &&
	    is_ascii(text, length))
		longjmp(expansion->give_up, 1);
}

static bool run(demangler *scheme, const char *mangled, struct expansion *expansion)
{
	if (setjmp(expansion->give_up))
		return false;
	return scheme(mangled, DMGL_NO_OPTS, put_piece, expansion);
}

static bool expand(struct buffer *out, demangler *scheme, const char *mangled)
{
	size_t start = out->size;
	struct expansion expansion = { .out = out, .limit = start + MAX_EXPANSION };

	if (!run(scheme, mangled, &expansion))
		out->size = start;
	return out->size > start;
}

static bool demangle_by_libiberty(struct buffer *out, const char *symbol)
{
	char mangled[MAX_MANGLED];
	size_t length;

	if (!text_starts_with(symbol, "_Z") && !text_starts_with(symbol, "_R") &&
	    !text_starts_with(symbol, "_GLOBAL_"))
		return false;
	length = strcspn(symbol, "@");
	if (length >= sizeof(mangled))
		return false;
	memcpy(mangled, symbol, length);
	mangled[length] = '\0';
	/* Rust first: a name in its older scheme is also valid C++. */
	if (!expand(out, rust_demangle_callback, mangled) &&
	    !expand(out, cplus_demangle_v3_callback, mangled))
		return false;
	buffer_puts(out, symbol + length);
	return true;
}

#else

static bool demangle_by_libiberty(struct buffer *out, const char *symbol)
{
	(void)out;
	(void)symbol;
	return false;
}

#endif

/* The character that an escape such as $2b at @text stands for, or 0. */
static char ocaml_escape(const char *text)
{
	if (text[0] != '$' || strspn(text + 1, "0123456789abcdefABCDEF") < 2)
		return 0;
	return (char)strtol((char[]){ text[1], text[2], 0 }, NULL, 16);
}

/* A module's name is capitalised, which sets these apart from the runtime's caml_ functions. */
static bool demangle_ocaml(struct buffer *out, const char *symbol)
{
	if (!text_starts_with(symbol, "caml") || symbol[4] < 'A' || symbol[4] > 'Z')
		return false;
	for (const char *at = symbol + 4; *at;) {
		char escaped = ocaml_escape(at);

		if (escaped) {
			buffer_putc(out, escaped);
			at += 3;
		} else if (text_starts_with(at, "__")) {
			buffer_putc(out, '.');
			at += 2;
		} else {
			buffer_putc(out, *at++);
		}
	}
	return true;
}

bool demangle(struct buffer *out, const char *symbol)
{
	return demangle_ocaml(out, symbol) || demangle_by_libiberty(out, symbol);
}
