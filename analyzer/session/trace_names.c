#include "analyzer/session/trace_names.h"

#include <elf.h>

#include "analyzer/image/image_types.h"
#include "formats/base/threads/lock.h"
#include "formats/base/threads/shared_table.h"

#define MOST_REMEMBERED (1 << 18)
#define LONGEST_STRING 4096

struct known_address {
	struct time_span valid;
	const char *symbol, *string;
	uint64_t offset;
};

struct trace_names {
	struct kernel_space *kernel;
	struct locator *locator;
	struct object_table *objects;
	struct warnings *warnings;
	bool has_noted;
	struct pp_error *error;
	struct hash_table catalogs; /* by image; the printer's lock guards them */
	pthread_mutex_t lock; /* to add to what follows */
	struct shared_table addresses;
	struct arena arena;
	const struct image *marked_image; /* whose marks these are */
	const struct symbol *late_start, *late_end;
};

static bool keep_error(struct trace_names *names, struct pp_error *error)
{
	struct pp_error *none = NULL;

	if (error && !__atomic_compare_exchange_n(&names->error, &none, error, false,
						  __ATOMIC_RELEASE, __ATOMIC_RELAXED))
		error_free(error);
	return !error;
}

struct pp_error *trace_names_check(struct trace_names *names)
{
	struct pp_error *error = __atomic_load_n(&names->error, __ATOMIC_ACQUIRE);

	return error ? error_copy(error) : NULL;
}

/* vmlinux keeps among its constants some data that it writes while it boots. */
static bool is_written_at_boot(struct trace_names *names, const struct place *place)
{
	const struct symtab *data;
	hold_lock(&names->lock);

	if (names->marked_image != place->image) {
		if (!keep_error(names, image_data_symbols(place->image, &data)))
			return true;
		names->marked_image = place->image;
		names->late_start = symtab_find(data, "__start_ro_after_init", NULL);
		names->late_end = symtab_find(data, "__end_ro_after_init", NULL);
	}
	return names->late_start && names->late_end &&
	       place->link_addr >= names->late_start->addr &&
	       place->link_addr < names->late_end->addr;
}

/* What a variable held while the kernel ran is not in the image. */
static const char *constant_string(struct trace_names *names, const struct place *place)
{
	const struct elf_file *file = place->image ? place->image->file : NULL;
	const struct elf_section *section = file ? elf_section_at(file, place->link_addr) : NULL;
	struct bytes bytes;

	if (!section || (section->flags & SHF_EXECINSTR) ||
	    text_starts_with(section->name, ".init") ||
	    ((section->flags & SHF_WRITE) && !text_starts_with(section->name, ".rodata")) ||
	    (place->object->kind == OBJECT_KERNEL && is_written_at_boot(names, place)))
		return NULL;
	bytes = image_bytes(place->image, place->link_addr);
	bytes.size = MIN(bytes.size, LONGEST_STRING);
	return bytes_string(bytes, 0);
}

static void remember(struct trace_names *names, uint64_t hash, const struct known_address *known)
{
	hold_lock(&names->lock);
	void *copy;

	if (names->addresses.count >= MOST_REMEMBERED ||
	    shared_table_find(&names->addresses, hash, NULL, NULL))
		return;
	copy = arena_copy(&names->arena, known, sizeof(*known));
	keep_error(names,
		   copy ? shared_table_insert(&names->addresses, hash, copy) : error_no_memory());
}

static struct known_address find_address(struct trace_names *names, uint64_t runtime_addr,
					 uint64_t time)
{
	uint64_t hash = hash_u64(runtime_addr);
	const struct known_address *seen = shared_table_find(&names->addresses, hash, NULL, NULL);
	struct known_address known = { ALL_TIME };
	struct place place;

	if (likely(seen && time >= seen->valid.from && time < seen->valid.until))
		return *seen;
	if (!keep_error(names, kernel_space_resolve_data_span(names->kernel, runtime_addr, time,
							      &place, &known.valid)))
		return known;
	known.symbol = place.symbol ? place.symbol->name : NULL;
	known.offset = place.offset;
	known.string = constant_string(names, &place);
	remember(names, hash, &known);
	return known;
}

static void note_if_no_vmlinux(struct trace_names *names)
{
	struct image *vmlinux;

	if (__atomic_load_n(&names->has_noted, __ATOMIC_RELAXED) ||
	    __atomic_exchange_n(&names->has_noted, true, __ATOMIC_RELAXED))
		return;
	if (keep_error(names, kernel_space_vmlinux(names->kernel, &vmlinux)) &&
	    (!vmlinux || !vmlinux->file))
		note(names->warnings,
		     "some tracepoints print ? for names and strings that only the kernel's image has; give its vmlinux or boot image with -k");
}

static const char *find_symbol(void *context, uint64_t runtime_addr, uint64_t time,
			       uint64_t *offset)
{
	struct known_address known = find_address(context, runtime_addr, time);

	*offset = known.offset;
	return known.symbol;
}

static const char *find_string(void *context, uint64_t runtime_addr, uint64_t time)
{
	const char *string = find_address(context, runtime_addr, time).string;

	if (!string)
		note_if_no_vmlinux(context);
	return string;
}

struct question {
	enum type_form form;
	const char *name;
	struct image *vmlinux;
	struct catalog_match match;
};

/* Adds what @image knows to the question's match. */
static struct pp_error *ask_image(struct trace_names *names, struct image *image,
				  struct question *question)
{
	struct type_catalog *catalog = hash_table_get(&names->catalogs, (uintptr_t)image);
	struct catalog_match match, *known = &question->match;

	if (!catalog) {
		struct pp_error *error;

		TRY(image_open_catalog(image, question->vmlinux, &catalog));
		error = hash_table_put(&names->catalogs, (uintptr_t)image, catalog);
		if (error) {
			catalog_close(catalog);
			return error;
		}
	}
	TRY(catalog_find(catalog, question->form, question->name, &match));
	if (known->count == MATCH_NONE)
		*known = match;
	else if (match.count != MATCH_NONE &&
		 (match.count == MATCH_SEVERAL || match.value != known->value ||
		  match.type.size != known->type.size))
		known->count = MATCH_SEVERAL;
	return NULL;
}

typedef VECTOR(struct object *) object_vector;

/* A format does not say whose it is, but its group starts as the module does: nfs4 and nfsv4. */
static struct pp_error *list_likely_modules(struct object_table *objects, const char *event,
					    object_vector *out)
{
	hold_lock(&objects->lock);

	vector_for_each(object, &objects->all) {
		if ((*object)->kind == OBJECT_MODULE && (*object)->name[0] == '[' &&
		    !strncmp((*object)->name + 1, event, 3))
			TRY(vector_push(out, *object));
	}
	return NULL;
}

static struct pp_error *ask(struct trace_names *names, const char *event, struct question *question)
{
	auto_vector object_vector modules = { 0 };
	struct image *image;

	TRY(kernel_space_vmlinux(names->kernel, &question->vmlinux));
	TRY(list_likely_modules(names->objects, event, &modules));
	vector_for_each(module, &modules) {
		TRY(locator_image(names->locator, *module, &image));
		if (image)
			TRY(ask_image(names, image, question));
	}
	if (question->match.count != MATCH_NONE || !question->vmlinux)
		return NULL;
	return ask_image(names, question->vmlinux, question);
}

static bool define(void *context, const char *event, enum trace_name_kind kind, const char *name,
		   struct trace_definition *out)
{
	static const enum type_form forms[] = { [NAME_ENUMERATOR] = FORM_ENUMERATOR,
						[NAME_TYPEDEF] = FORM_TYPEDEF,
						[NAME_STRUCT] = FORM_STRUCT,
						[NAME_UNION] = FORM_UNION };
	struct question question = { forms[kind], name };
	const struct catalog_match *match = &question.match;

	if (!keep_error(context, ask(context, event, &question)) || match->count != MATCH_ONE) {
		note_if_no_vmlinux(context);
		return false;
	}
	*out = (struct trace_definition){ match->value, match->type.size,
					  c_type_is_scalar(&match->type), match->type.is_signed };
	return true;
}

struct trace_target trace_names_target(struct trace_names *names)
{
	return (struct trace_target){ find_symbol, find_string, define, names };
}

struct pp_error *trace_names_create(struct kernel_space *kernel, struct locator *locator,
				    struct object_table *objects, struct warnings *warnings,
				    struct trace_names **out)
{
	*out = malloc(sizeof(**out));
	if (!*out)
		return error_no_memory();
	**out = (struct trace_names){ kernel, locator, objects, warnings,
				      .lock = PTHREAD_MUTEX_INITIALIZER };
	return NULL;
}

void trace_names_destroy(struct trace_names *names)
{
	struct type_catalog *catalog;

	if (!names)
		return;
	hash_table_for_each(catalog, &names->catalogs)
		catalog_close(catalog);
	hash_table_deinit(&names->catalogs);
	shared_table_deinit(&names->addresses);
	arena_deinit(&names->arena);
	error_free(names->error);
	free(names);
}
