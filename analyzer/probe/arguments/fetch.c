#include "analyzer/probe/arguments/fetch.h"

#include <inttypes.h>

#include "analyzer/probe/arguments/casts.h"
#include "analyzer/probe/target/program.h"
#include "analyzer/probe/target/target.h"
#include "analyzer/symbols/suggest.h"

#define NAME_END ".-[("

/* What the expression has reached so far: part of the variable, or something in memory. */
struct object_path {
	const struct fetch_source *source;
	struct probe_target *target;
	size_t word_size;
	bool big_endian;
	struct c_type type;
	bool is_in_memory;
	struct operand base; /* of the memory */
	uint64_t offset; /* from there, or from the start of the variable */
	uint64_t bit_offset, bit_size;
	const char *missing; /* why a pointer on the way cannot be had */
	bool is_address; /* an array was cast to a pointer, whose value is where the array is */
	uint32_t user_loads; /* a bit for each load from memory that is marked __user */
};

/* Bytes of the object, and where they are. */
struct selection {
	struct piece piece; /* in memory, the address is that of the bytes themselves */
	uint64_t shift; /* in a value, the bits below them */
};

struct pp_error *fetch_require(const struct probe_target *target, unsigned int features,
			       const char *what)
{
	if (features & ~target->features)
		return error_new(PP_EUNSUPPORTED, "needs %s, which %s", what,
				 target->program ? "uprobes lack" :
						   "this kernel's tracing README does not list");
	return NULL;
}

static bool continues_in_memory(const struct piece *first, const struct piece *next,
				uint64_t distance)
{
	return first->kind == PIECE_MEMORY && next->kind == PIECE_MEMORY && first->operand.base &&
	       first->operand.base == next->operand.base && !first->operand.load_count &&
	       !next->operand.load_count &&
	       next->operand.number == first->operand.number + distance;
}

static bool is_plain_register(const struct piece *piece)
{
	return piece->kind == PIECE_VALUE && piece->operand.base && !piece->operand.load_count &&
	       !piece->operand.number;
}

static const char *describe_split(const struct object_path *path, const struct piece *first,
				  const struct piece *next)
{
	const struct piece *low = path->big_endian ? next : first,
			   *high = path->big_endian ? first : next;

	if (!is_plain_register(low) || !is_plain_register(high) ||
	    path->source->type.size != 2 * path->word_size)
		return first->why	 ?:
			       next->why ?:
			       "is split over several places, and one argument reads only one";
	return probe_text(path->target,
			  "is split over two registers, and one argument reads only one; "
			  "ask for the halves as lo=%s hi=%s",
			  low->operand.base, high->operand.base);
}

/* A value that is the word at some address can be read from there in any size. */
static void prefer_memory(const struct object_path *path, struct piece *piece, uint64_t size)
{
	struct operand *operand = &piece->operand;

	if (piece->kind != PIECE_VALUE || !operand->load_count || operand->number ||
	    size > path->word_size)
		return;
	piece->kind = PIECE_MEMORY;
	operand->number = operand->offsets[--operand->load_count] +
			  (path->big_endian ? path->word_size - size : 0);
}

static struct selection select_in_piece(const struct object_path *path, struct piece piece,
					uint64_t offset, uint64_t size)
{
	uint64_t piece_size = piece.size ?: path->source->type.size;
	struct selection out = { piece };

	prefer_memory(path, &out.piece, piece_size);
	if (out.piece.kind == PIECE_MEMORY)
		out.piece.operand.number += offset;
	if (out.piece.kind != PIECE_VALUE)
		return out;
	out.shift = 8 * (path->big_endian ? piece_size - offset - size : offset);
	if (offset + size > piece_size ||
	    out.shift / 8 + size > (operand_is_constant(&piece.operand) ? 8 : path->word_size))
		out.piece = (struct piece){
			.why = "is wider than the one register that a kprobe can read of it"
		};
	return out;
}

/* The @size bytes that start @skip bytes into the object. */
static struct selection select_bytes(const struct object_path *path, uint64_t skip, uint64_t size)
{
	const struct location *location = &path->source->location;
	const struct piece *piece = location->pieces, *end = piece + location->count;
	uint64_t offset = path->offset + skip, reach;
	struct selection out = { { PIECE_MEMORY, .operand = path->base } };

	if (path->missing)
		return (struct selection){ .piece.why = path->missing };
	if (path->is_in_memory) {
		out.piece.operand.number += offset;
		return out;
	}
	for (; piece < end && piece->size && offset >= piece->size; piece++)
		offset -= piece->size;
	if (piece == end)
		return (struct selection){ .piece.why = "is optimised out" };
	reach = piece->size;
	for (const struct piece *next = piece + 1; reach && offset + size > reach;
	     reach += next++->size) {
		if (next == end)
			return (struct selection){ .piece.why = "is partly optimised out" };
		if (!continues_in_memory(piece, next, reach))
			return (struct selection){ .piece.why = describe_split(path, piece, next) };
	}
	return select_in_piece(path, *piece, offset, size);
}

/* Goes from a pointer to what it points to. A pointer that cannot be had spoils only the value. */
static void follow_pointer(struct object_path *path)
{
	struct selection pointer = select_bytes(path, 0, path->is_address ? 1 : path->word_size);

	path->base = pointer.piece.operand;
	path->missing = pointer.piece.why;
	if (path->is_address && pointer.piece.kind == PIECE_VALUE)
		path->missing = "is not in memory";
	if (!path->is_address && pointer.piece.kind == PIECE_MEMORY && !operand_load(&path->base))
		path->missing = "is behind more pointers than a kprobe can follow";
	if (pointer.piece.kind == PIECE_VALUE && operand_is_constant(&path->base))
		path->missing = "is behind a pointer that is a mere constant here";
	if (path->type.points_to_user && (path->target->features & KPROBE_USER_MEMORY))
		path->user_loads |= UINT32_C(1) << path->base.load_count;
	path->is_in_memory = true;
	path->is_address = false;
	path->offset = 0;
	path->type = c_type_element(&path->type);
}

static void offer_member(void *suggestions, const char *name)
{
	suggestions_offer(suggestions, name);
}

static struct pp_error *take_member(struct object_path *path, const char **text)
{
	size_t length = strcspn(*text, NAME_END);
	struct suggestions nearest = { probe_text(path->target, "%.*s", (int)length, *text) };
	auto_buffer struct buffer hint = { 0 };
	struct c_member member;

	*text += length;
	if (path->type.kind == TYPE_POINTER)
		return error_new(PP_ENOTFOUND, "what comes before %s is a pointer; use ->",
				 nearest.wanted);
	TRY(cast_complete_type(path->source->point, &path->type));
	if (path->type.kind == TYPE_VOID)
		return error_new(PP_ENOTFOUND,
				 "what comes before %s points to void; cast it, as in "
				 "((struct NAME *)POINTER)->%s",
				 nearest.wanted, nearest.wanted);
	if (path->type.kind != TYPE_RECORD)
		return error_new(
			PP_ENOTFOUND,
			"what comes before %s is no structure, or one that is only declared",
			nearest.wanted);
	if (!c_type_member(&path->type, nearest.wanted, path->big_endian, &member, offer_member,
			   &nearest)) {
		suggestions_put(&nearest, &hint);
		return error_new(PP_ENOTFOUND, "%s has no member '%s'%s",
				 path->type.name ?: "the structure", nearest.wanted,
				 buffer_string(&hint));
	}
	path->type = member.type;
	path->offset += member.offset;
	path->bit_offset = member.bit_offset;
	path->bit_size = member.bit_size;
	return NULL;
}

/*
 * BTF gives an array one dimension, which counts all its items. An index has the same meaning in C
 * only if that count is prime, or if a member follows, as it cannot after a row.
 */
static bool may_index_rows(const struct c_type *array, long long index, const char *rest)
{
	struct c_type item = c_type_element(array);
	uint64_t count = item.size ? array->size / item.size : 1;

	if (!array->bare.btf || *rest == '.' || text_starts_with(rest, "->") ||
	    (!index && *rest != '['))
		return false;
	for (uint64_t rows = 2; rows * rows <= count; rows++) {
		if (count % rows == 0)
			return true;
	}
	return !count;
}

static struct pp_error *take_index(struct object_path *path, const char **text)
{
	uint64_t whole_size = path->type.kind == TYPE_ARRAY ? path->type.size : 0;
	char *end;
	long long index = strtoll(*text, &end, 0);

	if (end == *text || *end != ']')
		return error_new(PP_ENOTFOUND, "an index must be a number in brackets");
	*text = end + 1;
	if (path->type.kind == TYPE_ARRAY && may_index_rows(&path->type, index, *text))
		return error_new(
			PP_ENOTFOUND,
			"[%lld] may be an item or a row, since BTF does not record an array's dimensions; count all its items through a cast, as in ((TYPE *)ARRAY)[N], or give the debug file",
			index);
	if (path->type.kind == TYPE_POINTER)
		follow_pointer(path);
	else if (path->type.kind == TYPE_ARRAY)
		path->type = c_type_element(&path->type);
	else
		return error_new(PP_ENOTFOUND,
				 "what comes before [%lld] is neither an array nor a pointer",
				 index);
	TRY(cast_complete_type(path->source->point, &path->type));
	if (!path->type.size)
		return error_new(PP_ENOTFOUND,
				 "the size of an item is not known, so [%lld] has no place", index);
	/* An array of one item often stands for a longer one. */
	if (whole_size > path->type.size && (uint64_t)index >= whole_size / path->type.size)
		return error_new(PP_ENOTFOUND, "[%lld] is outside an array of %" PRIu64 " items",
				 index, whole_size / path->type.size);
	path->offset += (uint64_t)index * path->type.size;
	return NULL;
}

/* A kprobe cannot convert, so a cast only names the same bytes, or the low ones, afresh. */
static struct pp_error *take_cast(struct object_path *path, const char **text)
{
	size_t length = strcspn(*text, ")");
	const char *name = probe_text(path->target, "%.*s", (int)length, *text);
	struct c_type type;

	*text += length + !!(*text)[length];
	TRY(cast_find_type(path->source->point, name, &type));
	if (type.kind == TYPE_POINTER && (path->type.kind == TYPE_ARRAY || path->is_address))
		path->is_address = true;
	else if (!c_type_is_scalar(&path->type) || path->bit_size || path->is_address)
		return error_new(PP_ENOTFOUND,
				 "only a pointer or a whole integer can be cast to %s", name);
	else if (type.size > path->type.size)
		return error_new(PP_ENOTFOUND, "%s is wider than what is cast to it", name);
	else if (path->big_endian)
		path->offset += path->type.size - type.size;
	type.points_to_user |= type.kind == TYPE_POINTER && path->type.points_to_user;
	path->type = type;
	return NULL;
}

static struct pp_error *walk_path(struct object_path *path, const char *text)
{
	while (*text) {
		if (text_starts_with(text, "->")) {
			if (path->type.kind != TYPE_POINTER)
				return error_new(
					PP_ENOTFOUND, "what comes before %s is not a pointer%s",
					text, path->type.kind == TYPE_RECORD ? "; use a dot" : "");
			follow_pointer(path);
			text += 2;
			TRY(take_member(path, &text));
		} else if (*text == '.' || *text == '[') {
			TRY(*text++ == '.' ? take_member(path, &text) : take_index(path, &text));
		} else if (*text == '(') {
			text++;
			TRY(take_cast(path, &text));
		} else {
			return error_new(PP_ENOTFOUND,
					 "only ->, . and [N] may follow a variable, not '%s'",
					 text);
		}
	}
	return NULL;
}

static struct pp_error *put_symbol(struct buffer *out, const struct object_path *path,
				   uint64_t link_addr)
{
	const struct probe_point *point = path->source->point;
	struct kernel_place place;

	if (point->image->program)
		return program_put_variable(out, point->image, point->is_return ? 0 : point->addr,
					    link_addr);
	place = place_of_data(path->source->image, link_addr);
	if (place.refusal)
		return error_new(PP_EUNSUPPORTED, "is %s", place.refusal);
	buffer_printf(out, "@%s", place.symbol);
	if (place.offset)
		buffer_printf(out, "+%" PRIu64, place.offset);
	return NULL;
}

/* The memory at @address. */
static struct pp_error *put_memory(struct buffer *out, const struct object_path *path,
				   struct operand address, bool is_user)
{
	size_t innermost = address.base ? 0 : 1;

	if (!operand_load(&address))
		return error_new(PP_EUNSUPPORTED,
				 "is behind more pointers than a kprobe can follow");
	if (is_user)
		TRY(fetch_require(path->target, KPROBE_USER_MEMORY, "access to user memory"));
	for (size_t i = address.load_count; i-- > innermost;) {
		int64_t offset = sign_extend(address.offsets[i], 8 * (unsigned int)path->word_size);

		buffer_printf(out, "%c%s%" PRIu64 "(", offset < 0 ? '-' : '+',
			      (is_user && i + 1 == address.load_count) ||
					      (path->user_loads >> i & 1) ?
				      "u" :
				      "",
			      offset < 0 ? -(uint64_t)offset : (uint64_t)offset);
	}
	if (address.base)
		buffer_puts(out, address.base);
	else if (address.is_link_addr)
		TRY(put_symbol(out, path, address.offsets[0]));
	else
		buffer_printf(out, "@0x%" PRIx64, address.offsets[0]);
	buffer_fill(out, ')', address.load_count - innermost);
	return NULL;
}

static struct pp_error *put_constant(struct buffer *out, const struct object_path *path,
				     uint64_t number, uint64_t bits, bool is_signed)
{
	int64_t value = sign_extend(number, (unsigned int)bits);

	TRY(fetch_require(path->target, KPROBE_IMMEDIATES, "a constant, \\N"));
	if (bits < 64)
		number &= BIT(bits) - 1;
	/* The kernel keeps it in a word, and widens that with zeros. */
	if (path->word_size < 8 && number > UINT32_MAX)
		return error_new(PP_EUNSUPPORTED,
				 "is the constant 0x%" PRIx64 ", which is too wide for this kernel",
				 number);
	if (is_signed && value < 0)
		buffer_printf(out, "\\%" PRId64, value);
	else
		buffer_printf(out, "\\%" PRIu64, number);
	return NULL;
}

/* How a number is to be read and shown. */
struct number_form {
	uint64_t skip, size; /* of the bytes to read, within the object */
	uint64_t shift, bits; /* of the value within them */
	char style;
	const char *type_name; /* overrides @style; or NULL */
};

static void put_number_type(struct buffer *out, const struct number_form *form, uint64_t shift,
			    uint64_t container)
{
	if (shift || form->bits != 8 * form->size)
		buffer_printf(out, ":b%" PRIu64 "@%" PRIu64 "/%" PRIu64, form->bits, shift,
			      8 * container);
	else if (form->type_name)
		buffer_printf(out, ":%s", form->type_name);
	else
		buffer_printf(out, ":%c%" PRIu64, form->style, form->bits);
}

static struct pp_error *put_number(struct buffer *out, const struct object_path *path,
				   struct number_form form, bool is_user)
{
	struct selection found = select_bytes(path, form.skip, form.size);
	const struct operand *operand = &found.piece.operand;
	uint64_t shift = found.shift + form.shift;

	if (found.piece.kind == PIECE_MISSING)
		return error_new(PP_EUNSUPPORTED, "%s", found.piece.why);
	/* The kernel can cut bits out of a word, but cannot extend their sign. */
	if (form.style == 's' && path->type.is_signed && (shift || form.bits != 8 * form.size) &&
	    !(found.piece.kind == PIECE_VALUE && operand_is_constant(operand)))
		return error_new(PP_EUNSUPPORTED,
				 "is a signed field of %" PRIu64
				 " bits, which a kprobe shows without "
				 "its sign; add :u to record the bits as they are",
				 form.bits);
	if (found.piece.kind == PIECE_MEMORY) {
		TRY(put_memory(out, path, *operand, is_user));
		put_number_type(out, &form, shift, form.size);
	} else if (operand_is_constant(operand)) {
		TRY(put_constant(out, path, operand->number >> shift, form.bits,
				 path->type.is_signed));
		form.bits = 8 * form.size;
		put_number_type(out, &form, 0, form.size);
	} else if (is_plain_register(&found.piece)) {
		buffer_puts(out, operand->base);
		put_number_type(out, &form, shift, path->word_size);
	} else {
		return error_new(PP_EUNSUPPORTED, "is not stored, and would have to be computed");
	}
	return NULL;
}

/* The smallest aligned unit that holds all of a bitfield, or else an unaligned one. */
static bool choose_container(const struct object_path *path, struct number_form *form)
{
	uint64_t first_byte = (uint64_t)((int64_t)path->bit_offset >> 3);

	/* Whole bytes can be read as a number of their own, which keeps the sign. */
	if (path->type.is_signed && !(path->bit_offset % 8) && !(path->bit_size % 8) &&
	    is_integer_size(path->bit_size / 8)) {
		*form = (struct number_form){ first_byte, path->bit_size / 8, 0, path->bit_size,
					      form->style };
		return true;
	}
	for (unsigned int is_aligned = 2; is_aligned--;) {
		for (form->size = is_aligned ? MAX(path->type.size, 1) : 1; form->size <= 8;
		     form->size *= 2) {
			uint64_t start;

			form->skip = is_aligned ? first_byte & -form->size : first_byte;
			start = path->bit_offset - 8 * form->skip;
			form->bits = path->bit_size;
			form->shift =
				path->big_endian ? 8 * form->size - start - form->bits : start;
			if (form->bits <= 64 && start + form->bits <= 8 * form->size)
				return true;
		}
	}
	return false;
}

static char natural_style(const struct object_path *path, const struct c_type *type)
{
	if (type->is_signed)
		return 's';
	return path->target->features & KPROBE_HEX_TYPES ? 'x' : 'u';
}

/* A cast to fewer bytes keeps the low ones. One to more would only add what lies beside. */
static struct pp_error *put_scalar(struct buffer *out, const struct object_path *path,
				   const struct fetch_request *request)
{
	const struct kprobe_type *cast = request->cast;
	bool is_aggregate = path->type.kind == TYPE_ARRAY || path->type.kind == TYPE_RECORD;
	struct number_form form = { .size = path->type.size,
				    .style = natural_style(path, &path->type) };

	if (path->is_address)
		return error_new(PP_EUNSUPPORTED, "is not stored, and would have to be computed");
	if (cast && cast->style)
		form.style = cast->style;
	if (cast && cast->size && (cast->size < form.size || (is_aggregate && !form.size))) {
		form.skip = path->big_endian && !is_aggregate ? form.size - cast->size : 0;
		form.size = cast->size;
	}
	form.bits = 8 * form.size;
	if (cast && (cast->kind != KPROBE_TYPE_INTEGER || cast->style == 'c')) {
		if (form.size != (cast->size ?: path->word_size) || path->bit_size)
			return error_new(PP_ENOTFOUND, "it is not of the size that :%s reads",
					 cast->name);
		form.type_name = cast->name;
	}
	if (path->bit_size && !choose_container(path, &form))
		return error_new(PP_EUNSUPPORTED, "is a bitfield that spans more than 8 bytes");
	if (!is_integer_size(form.size) && is_aggregate)
		return error_new(PP_ENOTFOUND,
				 "it is too large to record whole; name a member or an item");
	if (!is_integer_size(form.size))
		return error_new(PP_ENOTFOUND, "its type has no size that a kprobe can record");
	return put_number(out, path, form, request->is_user);
}

/* A string or an array: the memory that a pointer leads to, or that the object itself takes. */
static struct pp_error *put_block(struct buffer *out, struct object_path *path, bool is_user)
{
	struct selection found;

	if (path->type.kind == TYPE_POINTER ||
	    (path->type.kind == TYPE_INTEGER && path->type.size == path->word_size &&
	     !path->bit_size))
		follow_pointer(path);
	else if (path->type.kind != TYPE_ARRAY && path->type.kind != TYPE_RECORD)
		return error_new(PP_ENOTFOUND,
				 "a string or an array type needs a pointer or an array");
	found = select_bytes(path, 0, path->is_in_memory ? 1 : MAX(path->type.size, 1));
	if (found.piece.kind != PIECE_MEMORY)
		return error_new(PP_EUNSUPPORTED, "%s", found.piece.why ?: "is not in memory");
	return put_memory(out, path, found.piece.operand, is_user);
}

/* What an array is shown as when no type is asked for. False if it has no such form. */
static bool natural_block_type(struct object_path *path, struct kprobe_type *out)
{
	struct c_type item = c_type_element(&path->type);
	uint64_t count = item.size ? path->type.size / item.size : 0;

	if (item.is_character && text_equal(item.name ?: "", "char"))
		return kprobe_type_parse("string", out);
	return (item.kind == TYPE_INTEGER || item.kind == TYPE_POINTER) &&
	       kprobe_type_parse(probe_text(path->target, "%c%" PRIu64 "[%" PRIu64 "]",
					    natural_style(path, &item), 8 * item.size, count),
				 out);
}

/* gcc, which builds most kernels, leaves no trace of __user, so there it can only be asked. */
static void hint_at_user_memory(const struct object_path *path, const struct fetch_request *request)
{
	const struct kprobe_type *cast = request->cast;
	struct warnings *warnings = path->target->warnings;
	bool is_string = cast && text_equal(cast->name, "string");

	if (!request->text || request->is_user || path->target->program ||
	    path->type.kind != TYPE_POINTER || !(path->target->features & KPROBE_USER_MEMORY))
		return;
	if (path->type.points_to_user && is_string)
		note(warnings, "%s is a __user pointer, so it is read as :ustring would read it",
		     request->text);
	else if (path->type.points_to_user && !cast && c_type_element(&path->type).is_character)
		note(warnings, "%s is a __user pointer; add :ustring to record its text",
		     request->text);
	else if (is_string && !path->is_in_memory && !path->is_address &&
		 !path->source->location.pieces[0].operand.is_link_addr)
		note(warnings,
		     "if %s is a __user pointer, which debug information seldom shows, "
		     "give :ustring for :string",
		     request->text);
}

struct pp_error *fetch_put(struct buffer *out, const struct fetch_source *source,
			   const struct fetch_request *request)
{
	const struct image *image = source->image->image;
	struct object_path path = { source, source->image->target, image->arch->word_size,
				    image->big_endian, source->type };
	const struct kprobe_type *cast = request->cast;
	struct kprobe_type natural;

	TRY(walk_path(&path, request->path));
	hint_at_user_memory(&path, request);
	if (!cast && path.type.kind == TYPE_ARRAY && natural_block_type(&path, &natural))
		cast = &natural;
	if (cast)
		TRY(fetch_require(path.target, cast->needs,
				  probe_text(path.target, "the type %s%s", cast->name,
					     cast->items ? "[]" : "")));
	if (!cast || (cast->kind != KPROBE_TYPE_STRING && !cast->items))
		return put_scalar(out, &path, request);
	TRY(put_block(out, &path, request->is_user));
	buffer_printf(out, ":%s", cast->name);
	if (cast->items)
		buffer_printf(out, "[%u]", cast->items);
	return NULL;
}
