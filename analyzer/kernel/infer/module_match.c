#include "analyzer/kernel/infer/module_match.h"

#include "analyzer/code/code_flow.h"

enum weight {
	NAME_MATCHES = 80, /* few calls go to any one function of the kernel */
	TARGET_MATCHES = 55, /* more go to a neighbour in their own module */
	TARGET_MATCHES_AGAIN = 10, /* for each further address in it, up to a limit */
	MOST_FOR_MATCHING_AGAIN = 30,
	INDIRECT = 15,
	TARGET_DIFFERS = -20, /* a tail call, or a frame that the unwinder skipped */
	NO_CALL = -40,
	NO_INSTRUCTION = -80,
	IN_INIT_FUNCTION = 10,
	OF_ANOTHER_TIME = -20, /* each misfit that is put down to another module, up to a limit */
	OF_OTHER_TIMES = -120,
};

/* After this many more misfits than fits, a guess is given up. */
#define HOPELESS 6

struct judged_sighting {
	const struct sighting *sighting;
	enum module_part part;
	int weight;
	bool is_return, matches_target;
	bool dates_guess; /* it could hardly be another module's */
	bool calls_resident_code;
};

void module_matcher_deinit(struct module_matcher *matcher)
{
	boundaries_deinit(&matcher->boundaries);
	if (matcher->image)
		matcher->image->file = NULL;
	image_destroy(matcher->image);
	module_layouts_deinit(matcher->layouts);
	vector_deinit(&matcher->judged);
}

static struct pp_error *read_symbols(struct module_matcher *matcher)
{
	struct elf_file *file = matcher->file;

	if (matcher->image)
		return NULL;
	TRY(image_create_empty(matcher->arch, &matcher->image));
	matcher->image->file = file;
	matcher->image->big_endian = file->big_endian;
	matcher->boundaries = (struct boundaries){ matcher->arch, file, &matcher->image->symbols };
	TRY(symtab_add_elf(&matcher->image->symbols, file, elf_section_by_type(file, SHT_SYMTAB),
			   true));
	return symtab_finish(&matcher->image->symbols);
}

static const struct module_section *section_at_offset(const struct module_layout *layout,
						      enum section_group group, uint64_t offset)
{
	vector_for_each(section, &layout->sections) {
		if (section->group > group)
			break;
		if (section->group == group && offset - section->offset < section->size)
			return section;
	}
	return NULL;
}

bool matcher_call_ends_at(const struct module_matcher *matcher, const struct module_layout *layout,
			  enum section_group group, uint64_t offset)
{
	const struct module_section *section = section_at_offset(layout, group, offset - 1);

	return section && section->in_file &&
	       call_may_end_at(matcher->arch, matcher->file, section->in_file,
			       offset - section->offset);
}

int64_t matcher_most_weight(const struct module_matcher *matcher, unsigned int variant,
			    uint64_t base)
{
	const struct module_layout *layout = &matcher->layouts[variant];
	const sighting_vector *sightings = matcher->sightings;
	const struct kernel_rules *rules = kernel_rules_of(matcher->arch);
	uint64_t last[2] = { 0 };
	int64_t weight = 0, lead = 0;

	for (size_t i = sightings_first_from(sightings, base); i < sightings->count; i++) {
		const struct sighting *sighting = &sightings->items[i];
		uint64_t offset = sighting->addr - base;

		if (offset > layout->group_size[GROUP_CODE])
			break;
		if (sighting->is_near_init || last[sighting->role] == sighting->addr)
			continue;
		last[sighting->role] = sighting->addr;
		if (sighting->role == SEEN_RUNNING) {
			weight += rules->start_tenths;
		} else if (matcher_call_ends_at(matcher, layout, GROUP_CODE, offset)) {
			weight += rules->return_tenths + NAME_MATCHES + MOST_FOR_MATCHING_AGAIN;
			lead++;
		} else {
			weight += OF_ANOTHER_TIME;
			if (--lead < -HOPELESS)
				return 0;
		}
	}
	return weight;
}

/* The link address that the guess gives @addr; 0 if it is in none of the file's code. */
static uint64_t guessed_link_addr(const struct module_matcher *matcher,
				  const struct module_guess *guess, enum module_part part,
				  uint64_t addr, bool is_caller)
{
	uint64_t offset = addr - guess->parts[part].base;
	const struct module_section *section =
		section_at_offset(&matcher->layouts[guess->variant], group_of_part(part),
				  offset - (is_caller && offset));

	if (!guess->parts[part].base || !section || !section->in_file)
		return 0;
	return offset - section->offset + section->in_file->link_addr;
}

static bool has_alias(const struct image *image, const struct symbol *function, const char *name)
{
	for (size_t i = (size_t)(function - image->symbols.symbols.items) + 1;
	     i-- && image->symbols.symbols.items[i].addr == function->addr;) {
		if (text_equal(image->symbols.symbols.items[i].name, name))
			return true;
	}
	return false;
}

/* Where a call goes: to a link address, to a name outside the module, or neither if indirect. */
struct call_target {
	uint64_t link_addr;
	const char *name;
};

/* Retpolines, expolines and static calls all go on to a function that the code does not name. */
static bool is_thunk(const char *name)
{
	return strstr(name, "_indirect_") || text_starts_with(name, "__SCT__");
}

static struct pp_error *find_target(struct module_matcher *matcher, const struct boundary *boundary,
				    struct call_target *out)
{
	const struct code call = { .addr = boundary->call_addr,
				   .thumb = boundary->function->thumb };
	struct relocation_range range;
	const struct relocation *reloc;
	const struct symbol *function;

	*out = (struct call_target){ 0 };
	if (!boundary->call.has_target)
		return NULL;
	TRY(image_relocations(matcher->image, boundary->call_addr, boundary->call.size, &range));
	reloc = range.count ? range.items : NULL;
	if (reloc && reloc->is_undefined) {
		out->name = reloc->symbol && !is_thunk(reloc->symbol) ? reloc->symbol : NULL;
		return NULL;
	}
	out->link_addr =
		reloc ? relocated_branch_target(matcher->image, &call, &boundary->call, reloc) :
			boundary->call.target;
	function = symtab_function_at(&matcher->image->symbols, out->link_addr);
	if (function && is_thunk(function->name))
		out->link_addr = 0;
	return NULL;
}

static struct pp_error *judge_return(struct module_matcher *matcher,
				     const struct module_guess *guess,
				     const struct boundary *boundary,
				     struct judged_sighting *judged)
{
	const struct sighting *sighting = judged->sighting;
	const struct symtab *symbols = &matcher->image->symbols;
	uint64_t callee = guessed_link_addr(matcher, guess, PART_RESIDENT, sighting->callee, false);
	const struct symbol *function;
	struct call_target target;

	judged->calls_resident_code = callee != 0;
	if (!callee && judged->part == PART_INIT)
		callee = guessed_link_addr(matcher, guess, PART_INIT, sighting->callee, false);
	function = callee ? symtab_function_at(symbols, callee) : NULL;
	TRY(find_target(matcher, boundary, &target));
	judged->is_return = true;
	judged->weight = kernel_rules_of(matcher->arch)->return_tenths;
	if (target.name && sighting->callee_function)
		judged->matches_target =
			has_alias(sighting->callee_image, sighting->callee_function, target.name);
	else if (target.link_addr && function)
		judged->matches_target = function == symtab_function_at(symbols, target.link_addr);
	judged->dates_guess = judged->matches_target || (!target.name && !target.link_addr);
	if (judged->matches_target)
		judged->weight += target.name ? NAME_MATCHES : TARGET_MATCHES;
	else if (judged->dates_guess)
		judged->weight += INDIRECT;
	else if (function == boundary->function && function)
		return NULL; /* a link register that an earlier call left behind */
	else if (target.link_addr || sighting->callee_function || function)
		judged->weight += TARGET_DIFFERS;
	return NULL;
}

static struct pp_error *judge(struct module_matcher *matcher, const struct module_guess *guess,
			      struct judged_sighting *judged)
{
	const struct sighting *sighting = judged->sighting;
	bool is_caller = sighting->role == SEEN_CALLING;
	uint64_t link_addr =
		guessed_link_addr(matcher, guess, judged->part, sighting->addr, is_caller);
	struct boundary boundary;

	if (!link_addr) {
		/* The loader's stubs are run, but call nothing. */
		judged->weight = is_caller ? NO_CALL : 0;
		return NULL;
	}
	TRY(boundaries_at(&matcher->boundaries, link_addr, is_caller, &boundary));
	if (boundary.kind == AT_UNKNOWN)
		return NULL;
	if (boundary.kind == AT_NO_INSTRUCTION)
		judged->weight = NO_INSTRUCTION;
	else if (!is_caller)
		judged->weight = kernel_rules_of(matcher->arch)->start_tenths;
	else if (boundary.kind == AT_INSTRUCTION)
		judged->weight = NO_CALL;
	else
		TRY(judge_return(matcher, guess, &boundary, judged));
	if (judged->is_return && sighting->is_init_frame &&
	    has_alias(matcher->image, boundary.function, "init_module"))
		judged->weight += IN_INIT_FUNCTION;
	return NULL;
}

/* Clears @has_hope on giving up. */
static struct pp_error *judge_part(struct module_matcher *matcher, const struct module_guess *guess,
				   enum module_part part, bool *has_hope)
{
	const sighting_vector *sightings = matcher->sightings;
	const struct guessed_part *range = &guess->parts[part];
	uint64_t last = 0;
	int64_t lead = 0;

	for (size_t i = sightings_first_from(sightings, range->base);
	     range->base && *has_hope && i < sightings->count &&
	     sightings->items[i].addr - range->base < range->size;
	     i++) {
		struct judged_sighting judged = { &sightings->items[i], part };

		if (part == PART_INIT ? judged.sighting->loader != guess->loader :
					judged.sighting->is_near_init)
			continue;
		TRY(judge(matcher, guess, &judged));
		TRY(vector_push(&matcher->judged, judged));
		if (judged.sighting->addr != last)
			lead += judged.weight < 0 ? -2 : 1;
		last = judged.sighting->addr;
		*has_hope = lead >= -2 * HOPELESS;
	}
	return NULL;
}

/* The time is that of the surest kind of evidence that the part has. */
static void date_part(const struct module_matcher *matcher, enum module_part part,
		      struct time_span *time)
{
	*time = NO_TIME;
	for (int sureness = 2; sureness >= 0 && !time->until; sureness--) {
		vector_for_each(judged, &matcher->judged) {
			bool is_about_part = judged->part == part ||
					     (part == PART_RESIDENT && judged->calls_resident_code);

			if (is_about_part && judged->weight > 0 &&
			    judged->is_return + judged->dates_guess >= sureness)
				time_span_widen(time, judged->sighting->time);
		}
	}
}

/* Each address counts once, by its best sighting within the time. */
static void add_up(const struct module_matcher *matcher, struct module_guess *guess)
{
	const struct judged_sighting *judged = matcher->judged.items;
	int64_t other_times = 0;

	for (size_t first = 0, end; first < matcher->judged.count; first = end) {
		const struct judged_sighting *best = NULL;
		int64_t again = -TARGET_MATCHES_AGAIN;

		for (end = first; end < matcher->judged.count &&
				  judged[end].sighting->addr == judged[first].sighting->addr;
		     end++) {
			if (judged[end].matches_target && judged[end].calls_resident_code)
				again += TARGET_MATCHES_AGAIN;
			if (time_spans_overlap(judged[end].sighting->time,
					       guess->parts[judged[end].part].time) &&
			    (!best || judged[end].weight > best->weight))
				best = &judged[end];
		}
		if (!best) {
			other_times += judged[first].weight < 0 ? OF_ANOTHER_TIME : 0;
			continue;
		}
		guess->weight += best->weight + MIN(MAX(again, 0), MOST_FOR_MATCHING_AGAIN);
		guess->misfits += best->weight < 0;
		guess->returns += best->is_return;
		guess->matched_targets += best->matches_target;
		guess->starts += !best->is_return && best->weight >= 0;
	}
	guess->weight += MAX(other_times, OF_OTHER_TIMES);
}

struct pp_error *matcher_weigh(struct module_matcher *matcher, struct module_guess *guess)
{
	bool has_hope = true;

	TRY(read_symbols(matcher));
	matcher->judged.count = 0;
	guess->weight = 0;
	guess->returns = guess->matched_targets = guess->starts = guess->misfits = 0;
	for (enum module_part part = 0; part < PART_COUNT; part++) {
		guess->parts[part].size =
			matcher->layouts[guess->variant].group_size[group_of_part(part)];
		guess->parts[part].code_offset = module_layout_code_offset(
			&matcher->layouts[guess->variant], group_of_part(part));
		TRY(judge_part(matcher, guess, part, &has_hope));
	}
	if (!has_hope)
		return NULL;
	for (enum module_part part = 0; part < PART_COUNT; part++)
		date_part(matcher, part, &guess->parts[part].time);
	add_up(matcher, guess);
	/* Instruction starts in one loop are not independent, so alone they count for half. */
	if (!guess->returns)
		guess->weight /= 2;
	return NULL;
}
