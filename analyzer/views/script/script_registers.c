/* The registers that a sample recorded: the fields iregs and uregs. */
#include <inttypes.h>
#include <stdio.h>

#include "analyzer/views/script/script_text.h"

size_t name_registers(const struct arch *arch, const struct sampled_registers *registers,
		      uint64_t mask, bool big_endian, struct named_register out[64])
{
	const char *names = arch && arch->sampled_registers ? arch->sampled_registers : "";
	size_t count = 0;

	for (unsigned int number = 0; registers->values && number < 64 && mask >> number;
	     number++) {
		size_t length = strcspn(names, " ");

		if (mask >> number & 1) {
			struct named_register *named = &out[count];

			*named = (struct named_register){
				.value = load_u64(registers->values + 8 * count++, big_endian)
			};
			if (length)
				memcpy(named->name, names, MIN(length, sizeof(named->name) - 1));
			else
				snprintf(named->name, sizeof(named->name), "reg%u", number);
		}
		names += length + (names[length] != 0);
	}
	return count;
}

static void put_registers(struct buffer *out, const struct script_line *line,
			  const struct sampled_registers *registers, uint64_t mask)
{
	struct named_register named[64];
	size_t count = name_registers(line->format->arch, registers, mask,
				      line->sample->raw->big_endian, named);

	if (count)
		buffer_printf(out, " ABI:%" PRIu64 " ", registers->abi);
	for (size_t i = 0; i < count; i++) {
		buffer_put_safe_padded(out, named[i].name, 5);
		buffer_puts(out, ":0x");
		buffer_put_hex(out, named[i].value, 0, ' ');
		buffer_putc(out, ' ');
	}
}

struct pp_error *script_put_intr_registers(struct buffer *out, const struct script_line *line)
{
	put_registers(out, line, &line->rare->intr_regs,
		      line->sample->raw->event->attr.intr_regs_mask);
	return NULL;
}

struct pp_error *script_put_user_registers(struct buffer *out, const struct script_line *line)
{
	put_registers(out, line, &line->rare->user_regs,
		      line->sample->raw->event->attr.user_regs_mask);
	return NULL;
}

static void put_json(struct json *json, const char *key, const struct script_line *line,
		     const struct sampled_registers *registers, uint64_t mask)
{
	struct named_register named[64];
	size_t count = name_registers(line->format->arch, registers, mask,
				      line->sample->raw->big_endian, named);

	json_begin_object(json, key);
	for (size_t i = 0; i < count; i++) {
		char member[sizeof(named->name) + sizeof("_high")];

		/* A register of 128 bits comes as two of one name. */
		snprintf(member, sizeof(member), "%.15s%s", named[i].name,
			 i && text_equal(named[i].name, named[i - 1].name) ? "_high" : "");
		json_address(json, member, named[i].value);
	}
	json_end_object(json);
}

void script_json_registers(struct json *json, const struct script_line *line)
{
	const struct perf_attr *attr = &line->sample->raw->event->attr;

	if (line->fields & FIELD_IREGS)
		put_json(json, "iregs", line, &line->rare->intr_regs, attr->intr_regs_mask);
	if (line->fields & FIELD_UREGS)
		put_json(json, "uregs", line, &line->rare->user_regs, attr->user_regs_mask);
}
