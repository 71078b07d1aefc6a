#include "analyzer/probe/arguments/raw_argument.h"

#include <inttypes.h>

#include "analyzer/probe/target/program.h"
#include "analyzer/probe/target/target.h"
#include "analyzer/symbols/symbol_names.h"

#define MOST_STACK_INDEX 2048

bool argument_is_raw(const char *body)
{
	return *body && strchr("%@$\\+-", *body);
}

static struct pp_error *put_register(struct buffer *out, struct probe_image *image,
				     const char *name)
{
	const struct probe_rules *rules = image->rules;
	bool is_known = strstr(rules->other_registers, probe_text(image->target, " %s ", name + 1));

	for (size_t i = 0; i < rules->register_count; i++)
		is_known |= text_equal(rules->registers[i], name);
	if (!is_known)
		return error_new(PP_ENOTFOUND,
				 "kprobes on %s have no register %s; the first argument is in %s",
				 image->image->arch->name, name,
				 rules->registers[rules->argument_registers[0]]);
	buffer_puts(out, name);
	return NULL;
}

/* Where the calling convention has the argument as the function starts. */
static struct pp_error *put_argument_place(struct buffer *out, const struct probe_image *image,
					   uint64_t number)
{
	const struct probe_rules *rules = image->rules;
	int first_slot =
		(rules->entry_cfa + rules->stack_arguments_at) / image->image->arch->word_size;

	if (number <= rules->argument_register_count) {
		buffer_puts(out, rules->registers[rules->argument_registers[number - 1]]);
		return NULL;
	}
	if (!convention_knows_frames(image))
		return error_new(PP_EUNSUPPORTED, "is on the stack; give the parameter's name");
	buffer_printf(out, "$stack%" PRIu64,
		      (uint64_t)first_slot + number - rules->argument_register_count - 1);
	return NULL;
}

static struct pp_error *put_numbered_argument(struct buffer *out, const struct probe_point *point,
					      uint64_t number)
{
	const struct probe_rules *rules = point->image->rules;
	const struct probe_target *target = point->image->target;
	bool is_fetched =
		rules->fetches_stack_arguments || number <= rules->argument_register_count;
	const struct symbol *symbol = point->instance.symbol;
	/* The kernel takes no $argN from a probe that had to step over the ftrace site. */
	bool is_past_entry = rules->ftrace_site_size && symbol && point->addr != symbol->addr;

	if (point->instance.is_inlined || !point->is_entry ||
	    !point_viewpoint(point).is_function_entry)
		return error_new(PP_EUNSUPPORTED,
				 "is known only at the entry of a function that is not inlined");
	if (symbol && symbol_name_has_own_signature(symbol->name))
		return error_new(PP_EUNSUPPORTED,
				 "is not known: the compiler may have changed the arguments of %s; "
				 "give a parameter's name or a register",
				 symbol->name);
	if (point->image->image->go_table)
		return error_new(PP_EUNSUPPORTED, "is not known, since Go has its own convention; "
						  "give a parameter's name or a register");
	if (point->is_return) {
		TRY(fetch_require(target, KPROBE_ARG_N | KPROBE_RETURN_ARG_N,
				  "$argN in a return probe"));
		if (!is_fetched)
			return error_new(PP_EUNSUPPORTED,
					 "is on the stack, and this kernel would record 0; "
					 "record it with a second probe, at the entry");
	} else if (!is_fetched || is_past_entry || !(target->features & KPROBE_ARG_N)) {
		return put_argument_place(out, point->image, number);
	}
	buffer_printf(out, "$arg%" PRIu64, number);
	return NULL;
}

uint64_t argument_number(const char *text)
{
	uint64_t number;

	if (!text_starts_with(text, "$arg") || !text_to_u64(text + strlen("$arg"), 10, &number))
		return 0;
	return number <= MOST_STACK_INDEX / 2 ? number : 0;
}

struct pp_error *return_value_check(const struct probe_point *point)
{
	const struct symbol *symbol = point->instance.symbol;

	if (!point->is_return)
		return error_new(PP_ENOTFOUND, "only a probe with %%return has a return value");
	if (symbol && symbol_name_may_lose_result(symbol->name))
		return error_new(PP_EUNSUPPORTED,
				 "is not known: the compiler may have made %s return nothing; "
				 "if its listing shows otherwise, give the register",
				 symbol->name);
	return NULL;
}

static struct pp_error *put_special(struct buffer *out, const struct probe_point *point,
				    const char *name)
{
	uint64_t number;

	if (argument_number(name))
		return put_numbered_argument(out, point, argument_number(name));
	if (text_equal(name, "$retval"))
		TRY(return_value_check(point));
	else if (text_equal(name, "$comm"))
		TRY(fetch_require(point->image->target, KPROBE_COMM, name));
	else if (!text_equal(name, "$stack") &&
		 !(text_starts_with(name, "$stack") &&
		   text_to_u64(name + strlen("$stack"), 10, &number) && number < MOST_STACK_INDEX))
		return error_new(
			PP_ENOTFOUND,
			"there is no %s; there are $params, $vars, $retval, $argN, $stack, $stackN and $comm",
			name);
	buffer_puts(out, name);
	return NULL;
}

static bool is_number(const char *text)
{
	uint64_t number;

	return text_to_u64(text + (*text == '+' || *text == '-'), 0, &number);
}

/* A variable of vmlinux is named afresh, since its kallsyms may not have the name. */
static struct pp_error *put_address(struct buffer *out, const struct probe_point *point,
				    const char *text)
{
	struct probe_target *target = point->image->target;
	size_t length = strcspn(text, "+-");
	const char *name = probe_text(target, "%.*s", (int)length, text);
	struct probe_image *image =
		probe_image_lookup(point->image, name) ? point->image : target->kernel;
	const struct indexed_name *symbol = probe_image_lookup(image, name);
	struct kernel_place place;

	if (!(is_number(name) || kprobe_symbol_is_usable(name)) ||
	    (text[length] && !is_number(text + length)))
		return error_new(PP_ENOTFOUND,
				 "@ takes an address, or a symbol and perhaps an offset");
	if (!symbol && (target->kernel || target->program) && !is_number(text))
		return error_new(PP_ENOTFOUND, "no image that is open has a symbol %s", name);
	if (symbol && symbol->is_ambiguous &&
	    symtab_find(symbol->is_code ? &image->image->symbols : image->data_symbols, name,
			symbol->symbol))
		return error_new(PP_ENOTFOUND,
				 "%s has several symbols called %s; a variable's name with no @ "
				 "finds the one that the function sees",
				 probe_image_name(image), name);
	if (symbol && image->program)
		return program_put_variable(out, image, point->is_return ? 0 : point->addr,
					    symbol->symbol->addr +
						    (uint64_t)strtoll(text + length, NULL, 0));
	if (!symbol || (symbol->is_code && !symbol->is_ambiguous)) {
		buffer_printf(out, "@%s", text);
		return NULL;
	}
	place = place_of_data(image, symbol->symbol->addr);
	if (place.refusal)
		return error_new(PP_EUNSUPPORTED, "is %s", place.refusal);
	place.offset += (uint64_t)strtoll(text + length, NULL, 0);
	buffer_printf(out, "@%s", place.symbol);
	if (place.offset)
		buffer_printf(out, "%+" PRId64, (int64_t)place.offset);
	return NULL;
}

static struct pp_error *put_immediate(struct buffer *out, const struct probe_point *point,
				      const char *text)
{
	bool is_string = text[1] == '"' && text[2] && text_ends_with(text, "\"");

	if (!is_number(text + 1) && !is_string)
		return error_new(PP_ENOTFOUND, "\\ takes a number or a quoted string");
	/* The kernel splits the line before it looks for quotes. */
	if (strpbrk(text, " \t\n#=:;,'"))
		return error_new(PP_ENOTFOUND,
				 "a string can have no blank, and none of # = : ; , '");
	TRY(fetch_require(point->image->target, KPROBE_IMMEDIATES, "a constant, \\N"));
	buffer_puts(out, text);
	return NULL;
}

static bool is_text_operand(const char *text)
{
	return text_equal(text, "$comm") || text_starts_with(text, "\\\"");
}

static struct pp_error *put_operand(struct buffer *out, struct probe_point *point, const char *text,
				    size_t loads)
{
	struct probe_target *target = point->image->target;
	const char *open = strchr(text, '('), *inner;
	bool is_user = *text && text[1] == 'u';

	if (*text == '%')
		return put_register(out, point->image, text);
	if (*text == '$')
		return put_special(out, point, text);
	if (*text == '@')
		return put_address(out, point, text + 1);
	if (*text == '\\')
		return put_immediate(out, point, text);
	if ((*text != '+' && *text != '-') || !open || !text_ends_with(text, ")") ||
	    !is_number(probe_text(target, "%c%.*s", *text, (int)(open - text) - 1 - is_user,
				  text + 1 + is_user)))
		return error_new(
			PP_ENOTFOUND,
			"memory is read as +OFFSET(OPERAND), around %%REG, @SYMBOL or $NAME");
	inner = probe_text(target, "%.*s", (int)strlen(open) - 2, open + 1);
	if (loads == KPROBE_MOST_LOADS || is_text_operand(inner))
		return error_new(PP_ENOTFOUND,
				 "a kprobe cannot follow that many pointers, or a string");
	if (is_user)
		TRY(fetch_require(target, KPROBE_USER_MEMORY, "access to user memory"));
	buffer_put(out, text, (size_t)(open + 1 - text));
	TRY(put_operand(out, point, inner, loads + 1));
	buffer_putc(out, ')');
	return NULL;
}

struct pp_error *raw_operand_of(struct probe_point *point, const char *text, struct operand *out)
{
	auto_buffer struct buffer base = { 0 };

	if (is_text_operand(text))
		return error_new(PP_ENOTFOUND, "it is a string, and can have no other type");
	TRY(put_operand(&base, point, text, 0));
	*out = (struct operand){ probe_text(point->image->target, "%s", buffer_string(&base)) };
	return buffer_check(&base);
}

struct pp_error *raw_argument_put(struct buffer *out, struct probe_point *point, const char *body,
				  const struct kprobe_type *type)
{
	const struct probe_image *image = point->image;
	bool needs_memory =
		type && (type->items || type->kind == KPROBE_TYPE_STRING) && !is_text_operand(body);
	bool is_wrapped = needs_memory && !strchr("+-@", *body);

	if (type && is_text_operand(body) && (!text_equal(type->name, "string") || type->items))
		return error_new(PP_ENOTFOUND, "it is a string, and can have no other type");
	/* The kernel wants the memory of a string, not the pointer to it. */
	buffer_puts(out, is_wrapped ? "+0(" : "");
	TRY(put_operand(out, point, body, is_wrapped));
	buffer_puts(out, is_wrapped ? ")" : "");
	if (!type)
		return NULL;
	TRY(fetch_require(image->target, type->needs,
			  probe_text(image->target, "the type %s", type->name)));
	if (type->size > image->image->arch->word_size && !is_wrapped && !strchr("+-@", *body))
		return error_new(PP_EUNSUPPORTED, "is one word, and :%s would show half of a value",
				 type->name);
	buffer_printf(out, ":%s", type->name);
	if (type->kind == KPROBE_TYPE_INTEGER && !type->size)
		buffer_put_decimal(out, (uint64_t)8 * image->image->arch->word_size, 0, ' ');
	if (type->items)
		buffer_printf(out, "[%u]", type->items);
	return NULL;
}
