#include "analyzer/views/kernel/kallsyms_text.h"

#include "formats/base/json.h"

struct pp_error *put_kallsyms_text(struct output *output, const kernel_symbols *symbols)
{
	size_t width = vector_last(symbols)->addr >> 32 ? 16 : 8;
	struct buffer *out = &output->text;

	vector_for_each(symbol, symbols) {
		buffer_put_hex(out, symbol->addr, width, '0');
		buffer_putc(out, ' ');
		buffer_putc(out, symbol->type);
		buffer_putc(out, ' ');
		buffer_put_safe(out, symbol->name);
		if (symbol->module) {
			buffer_puts(out, "\t[");
			buffer_put_safe(out, symbol->module);
			buffer_putc(out, ']');
		}
		buffer_putc(out, '\n');
		TRY(output_drain(output));
	}
	return NULL;
}

struct pp_error *put_kallsyms_json(struct output *output, const kernel_symbols *symbols)
{
	struct json json = json_begin_document(&output->text, 2);

	json_begin_array(&json, "symbols");
	vector_for_each(symbol, symbols) {
		json_begin_object(&json, NULL);
		json_address(&json, "address", symbol->addr);
		json_string(&json, "type", (char[]){ symbol->type, 0 });
		json_string(&json, "name", symbol->name);
		json_string(&json, "module", symbol->module);
		json_bool(&json, "inferred", symbol->is_inferred);
		json_end_object(&json);
		TRY(output_drain(output));
	}
	json_end_array(&json);
	json_end_object(&json);
	return NULL;
}
