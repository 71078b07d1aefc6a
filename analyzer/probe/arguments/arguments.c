#include "analyzer/probe/arguments/arguments.h"

#include "analyzer/probe/arguments/casts.h"
#include "analyzer/probe/arguments/raw_argument.h"
#include "analyzer/probe/target/probe_types.h"
#include "analyzer/probe/target/site_rules.h"
#include "analyzer/probe/target/target.h"
#include "analyzer/symbols/suggest.h"
#include "analyzer/symbols/symbol_names.h"

#define MOST_PLACES_TRIED 32
#define RETVAL "$retval"

/* One request, taken apart. */
struct parsed_request {
	const char *name; /* or NULL */
	const char *body; /* with no name, type or @user */
	const char *variable; /* or the operand that a cast starts from */
	struct fetch_request fetch;
	struct kprobe_type cast;
};

static struct pp_error *parse_request(struct probe_target *target, const char *text,
				      struct parsed_request *out)
{
	char *body = arena_strdup(&target->arena, text), *mark;
	struct flat_expression flat;
	size_t length;

	*out = (struct parsed_request){ 0 };
	if (!body)
		return error_no_memory();
	length = strcspn(body, "=\"");
	if (body[length] == '=') {
		body[length] = '\0';
		out->name = body;
		body += length + 1;
		if (!kprobe_name_is_legal(out->name, KPROBE_MOST_ARGUMENT_NAME, false) ||
		    kprobe_argument_name_is_reserved(out->name))
			return error_new(
				PP_EUSAGE,
				"'%s': the name of an argument is up to 32 letters, digits and _, "
				"and not one that every event has",
				text);
	}
	out->fetch.is_user = !argument_is_raw(body) && text_ends_with(body, "@user");
	if (out->fetch.is_user)
		*strrchr(body, '@') = '\0';
	mark = text_ends_with(body, "\"") ? NULL : strrchr(body, ':');
	if (mark) {
		*mark = '\0';
		out->fetch.cast = &out->cast;
		if (!kprobe_type_parse(mark + 1, &out->cast) ||
		    (out->cast.items && out->cast.kind == KPROBE_TYPE_INTEGER && !out->cast.size))
			return error_new(
				PP_EUSAGE,
				"'%s': a type is u, s or x with 8, 16, 32 or 64, char, string, ustring, "
				"symbol, symstr, %%pd, %%pD or bWIDTH@OFFSET/SIZE, and perhaps [COUNT] below 64",
				text);
	}
	TRY(cast_flatten(target, body, &flat));
	out->body = *body == '(' && !*flat.path ? flat.start : body;
	out->fetch.text = out->body;
	out->variable = flat.start;
	out->fetch.path = flat.path;
	return NULL;
}

/* A return probe sees nothing of the function's frame, but a kernel may keep its arguments. */
static void keep_for_return(const struct probe_point *point, struct piece *piece)
{
	const struct probe_rules *rules = point->image->rules;
	struct probe_target *target = point->image->target;
	const char *base = piece->operand.base;

	if (piece->kind == PIECE_MISSING || !base)
		return;
	for (size_t i = 0;
	     (target->features & KPROBE_RETURN_ARG_N) && i < rules->argument_register_count; i++) {
		if (base == rules->registers[rules->argument_registers[i]]) {
			piece->operand.base = probe_text(target, "$arg%zu", i + 1);
			return;
		}
	}
	*piece = (struct piece){
		.size = piece->size,
		.why = "is gone when the function returns; record it with a second probe, at the entry"
	};
}

static struct pp_error *fetch_variable(struct probe_point *point, struct variable *variable,
				       const struct fetch_request *request, struct buffer *out)
{
	struct fetch_source source = { .type = variable_type(variable), .point = point };
	struct viewpoint view = point_viewpoint(point);

	TRY(variable_locate(variable, &view, &source.location, &source.image));
	for (size_t i = 0; point->is_return && i < source.location.count; i++)
		keep_for_return(point, &source.location.pieces[i]);
	return fetch_put(out, &source, request);
}

static struct pp_error *fetch_return_value(struct probe_point *point, struct c_type type,
					   const struct fetch_request *request, struct buffer *out)
{
	struct fetch_source source = {
		point->image, type, { { { PIECE_VALUE, .operand.base = RETVAL } }, 1 }, point
	};
	const struct probe_rules *rules = point->image->rules;

	TRY(return_value_check(point));
	if (!c_type_is_scalar(&type))
		return error_new(PP_EUNSUPPORTED, "does not exist: the function returns %s",
				 source.type.kind != TYPE_VOID ?
					 "neither an integer nor a pointer" :
					 "void");
	if (source.type.size > point->image->image->arch->word_size && !request->cast)
		return error_new(PP_EUNSUPPORTED,
				 "is split over two registers, and one argument reads only one; "
				 "ask for the halves as %s and %s",
				 rules->registers[rules->argument_registers[0]],
				 rules->registers[rules->argument_registers[1]]);
	return fetch_put(out, &source, request);
}

/* An operand in the kernel's syntax is one word, until a cast says more. */
static struct pp_error *fetch_raw(struct probe_point *point, const struct parsed_request *request,
				  struct buffer *out)
{
	struct fetch_source source = { point->image,
				       { TYPE_INTEGER, FORM_INTEGER,
					 .size = point->image->image->arch->word_size },
				       { { { PIECE_VALUE } }, 1 },
				       point };

	if (!*request->fetch.path)
		return raw_argument_put(out, point, request->variable, request->fetch.cast);
	TRY(raw_operand_of(point, request->variable, &source.location.pieces[0].operand));
	if (*request->fetch.path != '(')
		return error_new(
			PP_ENOTFOUND,
			"the type of %s is not known; cast it, as in ((struct NAME *)%s)%s",
			request->variable, request->variable, request->fetch.path);
	return fetch_put(out, &source, &request->fetch);
}

static struct pp_error *fetch_result(struct probe_point *point,
				     const struct parsed_request *request, struct buffer *out)
{
	const struct symbol *symbol = point->instance.symbol;
	struct prototype prototype;

	if (point->instance.die.addr)
		return fetch_return_value(point, c_type_of(&point->instance.die), &request->fetch,
					  out);
	TRY(probe_find_prototype(point->image, symbol, &prototype));
	if (prototype.gap)
		return fetch_raw(point, request, out);
	if (convention_result_doubt(point->image, symbol))
		return error_new(PP_EUNSUPPORTED, "%s",
				 convention_result_doubt(point->image, symbol));
	return fetch_return_value(point, c_type_element(&prototype.type), &request->fetch, out);
}

/* What to do where variables have no names. */
static const char *advice_without_names(const struct probe_point *point)
{
	const struct symbol *symbol = point->instance.symbol;

	return symbol && symbol_name_has_own_signature(symbol->name) ?
		       "give a register, or the debug file" :
		       "use $argN or a register";
}

static struct pp_error *explain_unknown(const struct probe_point *point,
					const variable_vector *variables, const char *name)
{
	const struct indexed_name *global =
		probe_image_lookup(point->image, name) ?:
			probe_image_lookup(point->image->target->kernel, name);
	struct suggestions nearest = { name };
	auto_buffer struct buffer hint = { 0 };
	const char *gap;

	TRY(variables_gap(point, &gap));
	if (global && !global->is_code && !point->instance.die.addr)
		return error_new(PP_ENOTFOUND,
				 "only DWARF has the types of global variables; write @%s:TYPE",
				 name);
	if (gap)
		return error_new(PP_ENOTFOUND, "its variables have no names: %s; %s", gap,
				 advice_without_names(point));
	vector_for_each(variable, variables)
		suggestions_offer(&nearest, variable->name);
	if (!suggestions_put(&nearest, &hint))
		buffer_puts(&hint, "; -V lists those that it has");
	if (!point->instance.die.addr)
		return error_new(PP_ENOTFOUND,
				 "%s has no parameter '%s', and only DWARF has other variables%s",
				 point->instance.name, name, buffer_string(&hint));
	return error_new(PP_ENOTFOUND, "%s has no variable '%s' there%s", point->instance.name,
			 name, buffer_string(&hint));
}

static struct pp_error *find_variable(struct probe_point *point, variable_vector *variables,
				      const char *name, struct variable *out)
{
	const struct variable *found = variables_find(variables, name);

	if (found)
		*out = *found;
	else
		TRY(variables_find_global(point, name, out));
	return out->name ? NULL : explain_unknown(point, variables, name);
}

static uint64_t distance_between(uint64_t a, uint64_t b)
{
	return a > b ? a - b : b - a;
}

/* Sets @out to the site nearest to the point at which the same can be had, or to 0. */
static struct pp_error *find_nearest_place(const struct probe_point *point,
					   struct variable *variable,
					   const struct fetch_request *request, uint64_t *out)
{
	auto_vector link_addrs places = { 0 };
	auto_buffer struct buffer text = { 0 };
	size_t tried = 0;

	*out = 0;
	TRY(location_changes(&variable->die, &places));
	vector_for_each(addr, &places) {
		struct probe_point other = { point->image, point->instance,
					     MAX(*addr, site_rules_entry(point->image, *addr)),
					     .is_exact = true };

		if (*out && distance_between(other.wanted_addr, point->addr) >=
				    distance_between(*out, point->addr))
			continue;
		other.addr = other.wanted_addr;
		if (!succeeded(fetch_variable(&other, variable, request, &text)) ||
		    tried++ >= MOST_PLACES_TRIED)
			continue;
		TRY(point_settle(&other));
		if (!other.refusal)
			*out = other.addr;
	}
	return NULL;
}

/* Consumes an @error that concerns only this argument. */
static struct pp_error *conclude(struct probe_target *target, struct pp_error *error,
				 struct buffer *text, struct probe_argument *out)
{
	if (error && error->code != PP_ENOTFOUND && error->code != PP_EUNSUPPORTED)
		return error;
	if (error) {
		out->problem = probe_text(target, "%s", error->message);
		out->is_mistake = error->code == PP_ENOTFOUND;
		error_free(error);
	} else if (text->size > KPROBE_MOST_ARGUMENT_TEXT) {
		out->problem = probe_text(
			target,
			"takes %zu characters as %s, and the kernel reads %d; follow fewer pointers",
			text->size, buffer_string(text), KPROBE_MOST_ARGUMENT_TEXT);
	} else {
		out->fetch = probe_text(target, "%s", buffer_string(text));
	}
	return buffer_check(text);
}

static struct pp_error *resolve_variable(struct probe_point *point, struct variable *variable,
					 const struct fetch_request *request,
					 struct probe_argument *out)
{
	struct probe_target *target = point->image->target;
	auto_buffer struct buffer text = { 0 };
	struct pp_error *error = fetch_variable(point, variable, request, &text);
	bool may_be_elsewhere =
		error && error->code == PP_EUNSUPPORTED && !point->is_return && variable->die.addr;
	uint64_t nearest = 0;

	TRY(conclude(target, error, &text, out));
	if (may_be_elsewhere)
		TRY(find_nearest_place(point, variable, request, &nearest));
	if (nearest)
		out->problem = probe_text(target, "%s; it can be had at %s", out->problem,
					  probe_image_describe(point->image, nearest));
	return NULL;
}

struct pp_error *argument_of_variable(struct probe_point *point, struct variable *variable,
				      struct probe_argument *out)
{
	*out = (struct probe_argument){ variable->name, variable->name, .is_implied = true };
	return resolve_variable(point, variable, &(struct fetch_request){ "" }, out);
}

/* As in perf, the last member names it. */
static const char *default_name(struct probe_target *target, const struct parsed_request *request,
				size_t position)
{
	const char *name = request->variable;

	for (const char *at = request->fetch.path; *at; at++) {
		if (strchr(".>", *at))
			name = at + 1;
	}
	if (text_equal(name, RETVAL) || text_equal(name, "$comm"))
		return name + 1;
	if (argument_is_raw(name))
		return probe_text(target, "arg%zu", position + 1);
	return probe_text(target, "%.*s", (int)strcspn(name, "[("), name);
}

/* A clone may have lost or reordered its arguments, so DWARF has to say where $argN is. */
static struct variable *numbered_parameter(const struct probe_point *point,
					   variable_vector *variables, const char *text)
{
	const struct symbol *symbol = point->instance.symbol;
	uint64_t number = argument_number(text);

	if (!number || !point->is_entry || !symbol || !symbol_name_has_own_signature(symbol->name))
		return NULL;
	vector_for_each(variable, variables) {
		if (variable->kind == VARIABLE_PARAMETER && !--number)
			return variable;
	}
	return NULL;
}

static struct pp_error *add_request(struct probe_point *point, variable_vector *variables,
				    const char *text, argument_vector *out)
{
	struct probe_target *target = point->image->target;
	struct probe_argument argument = { text };
	auto_buffer struct buffer fetch = { 0 };
	struct variable variable = { 0 };
	struct parsed_request request;
	const struct variable *parameter;
	struct pp_error *error = NULL;

	TRY(parse_request(target, text, &request));
	parameter = numbered_parameter(point, variables, request.variable);
	argument.name = request.name ?: default_name(target, &request, out->count);
	if (parameter)
		variable = *parameter;
	else if (text_equal(request.variable, RETVAL) && point->is_return)
		error = fetch_result(point, &request, &fetch);
	else if (argument_is_raw(request.variable))
		error = fetch_raw(point, &request, &fetch);
	else
		error = find_variable(point, variables, request.variable, &variable);
	if (!error && variable.name)
		TRY(resolve_variable(point, &variable, &request.fetch, &argument));
	else
		TRY(conclude(target, error, &fetch, &argument));
	return vector_push(out, argument);
}

static struct pp_error *add_all(struct probe_point *point, variable_vector *variables,
				const char *request, argument_vector *out)
{
	struct probe_target *target = point->image->target;
	struct probe_argument nothing = { request, "" };
	const char *gap;

	TRY(variables_gap(point, &gap));
	if (gap) {
		nothing.problem = probe_text(target, "is not known: %s; %s", gap,
					     advice_without_names(point));
		return vector_push(out, nothing);
	}
	if (!point->instance.die.addr && text_equal(request, "$vars"))
		note(target->warnings, "only DWARF has local variables, so $vars is $params");
	vector_for_each(variable, variables) {
		struct probe_argument argument;

		if (variable->kind >
		    (text_equal(request, "$vars") ? VARIABLE_LOCAL : VARIABLE_PARAMETER))
			continue;
		TRY(argument_of_variable(point, variable, &argument));
		TRY(vector_push(out, argument));
	}
	return NULL;
}

static bool name_is_taken(const argument_vector *arguments, const struct probe_argument *end,
			  const char *name)
{
	for (const struct probe_argument *other = arguments->items; other < end; other++) {
		if (other->fetch && text_equal(other->name, name))
			return true;
	}
	return kprobe_argument_name_is_reserved(name);
}

static size_t recorded_size(const struct probe_point *point, const char *fetch)
{
	const char *colon = strrchr(fetch, ':');
	struct kprobe_type type = { 0 };

	if (colon && !kprobe_type_parse(colon + 1, &type))
		type = (struct kprobe_type){ 0 };
	return (size_t)(type.size ?: point->image->image->arch->word_size) * MAX(type.items, 1);
}

/* Makes the names legal and distinct, and leaves out what the event has no room for. */
static struct pp_error *fit_to_event(const struct probe_point *point, argument_vector *arguments)
{
	const size_t room_for_head = 3 * KPROBE_MOST_EVENT_NAME + 200;
	struct probe_target *target = point->image->target;
	size_t count = 0, size = 0, length = room_for_head;
	auto_buffer struct buffer name = { 0 };

	vector_for_each(argument, arguments) {
		if (!argument->fetch)
			continue;
		size += recorded_size(point, argument->fetch);
		length += strlen(argument->fetch) +
			  MIN(strlen(argument->name), KPROBE_MOST_ARGUMENT_NAME) + strlen(" =_999");
		if (++count > KPROBE_MOST_ARGUMENTS || size > KPROBE_MOST_EVENT_SIZE ||
		    length > KPROBE_MOST_LINE) {
			argument->fetch = NULL;
			argument->problem = "does not fit: the event is full; use a second probe";
			continue;
		}
		for (unsigned int serial = 0;
		     !serial || name_is_taken(arguments, argument, buffer_string(&name));
		     serial++) {
			kprobe_name_distinct(&name, argument->name, serial,
					     KPROBE_MOST_ARGUMENT_NAME);
			TRY(buffer_check(&name));
		}
		argument->name = probe_text(target, "%s", buffer_string(&name));
	}
	return NULL;
}

struct pp_error *arguments_resolve(struct probe_point *point, const string_vector *requests,
				   argument_vector *out)
{
	auto_vector variable_vector variables = { 0 };

	out->count = 0;
	if (requests->count)
		TRY(variables_in_scope(point, &variables));
	vector_for_each(request, requests) {
		if (text_equal(*request, "$params") || text_equal(*request, "$vars"))
			TRY(add_all(point, &variables, *request, out));
		else
			TRY(add_request(point, &variables, *request, out));
	}
	return fit_to_event(point, out);
}
