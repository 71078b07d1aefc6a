#include "analyzer/views/kernel/maps_text.h"

#include <inttypes.h>

#include "formats/base/json.h"

struct widths {
	int name, section;
	size_t addr;
};

static const char *image_path(const struct kernel_map *map, const struct kernel_region *region)
{
	if (region->is_named_by_kallsyms)
		return map->kallsyms_name;
	return region->image ? region->image->file->name : NULL;
}

static struct widths measure(const struct kernel_map *map)
{
	struct widths widths = { (int)strlen(map->kernel.name), 0, map->kernel.end >> 32 ? 16 : 8 };

	vector_for_each(module, &map->modules) {
		widths.name = MAX(widths.name, (int)MIN(safe_text_width(module->name), 32));
		widths.addr = module->end >> 32 ? 16 : widths.addr;
		for (size_t i = 0; module->layout && i < module->layout->sections.count; i++) {
			const struct module_section *section = &module->layout->sections.items[i];

			widths.section =
				MAX(widths.section, (int)MIN(safe_text_width(section->name), 32));
		}
	}
	return widths;
}

static void put_address(struct buffer *out, uint64_t addr, bool is_known, struct widths widths)
{
	if (is_known) {
		buffer_puts(out, " 0x");
		buffer_put_hex(out, addr, widths.addr, '0');
	} else {
		buffer_printf(out, " %-*s", (int)widths.addr + 2, "-");
	}
}

static void put_time(struct buffer *out, const char *what, struct time_span time)
{
	if (time.from < time.until && time.until != UINT64_MAX)
		buffer_printf(
			out, "    %s from %" PRIu64 ".%09" PRIu64 " to %" PRIu64 ".%09" PRIu64 "\n",
			what, time.from / NS_PER_SECOND, time.from % NS_PER_SECOND,
			(time.until - 1) / NS_PER_SECOND, (time.until - 1) % NS_PER_SECOND);
}

static void put_region(struct buffer *out, const struct kernel_map *map,
		       const struct kernel_region *region, struct widths widths)
{
	const struct build_id *id = kernel_region_build_id(region);

	buffer_put_safe_padded(out, region->name, -widths.name);
	put_address(out, region->start, region->source, widths);
	put_address(out, region->end, region->source, widths);
	buffer_printf(out, " %-14s %-10s %-40s ", address_source_name(region->source),
		      region->image ? verification_name(region->verification) : "-",
		      id ? build_id_text(id).hex : "-");
	buffer_put_safe(out, image_path(map, region) ?: "(no image)");
	buffer_putc(out, '\n');
	if (region->evidence && (region->source == ADDRESS_INFERRED || !region->source))
		buffer_printf(out, "    evidence: %s\n", region->evidence);
	put_time(out, "holds", region->time);
	put_time(out, "init code holds", region->init_time);
}

void put_map_regions(struct buffer *out, const struct kernel_map *map)
{
	struct widths widths = measure(map);

	if (map->has_slide)
		buffer_printf(out, "# KASLR slide: 0x%" PRIx64 " (%s)\n", map->slide,
			      address_source_name(map->kernel.source));
	else
		buffer_printf(out, "# KASLR slide: unknown%s\n",
			      map->kernel.image ? "" : " without vmlinux");
	buffer_printf(out, "%-*s %-*s %-*s %-14s %-10s %-40s %s\n", widths.name, "# NAME",
		      (int)widths.addr + 2, "START", (int)widths.addr + 2, "END", "ADDRESS",
		      "CHECKED", "BUILD ID", "IMAGE");
	put_region(out, map, &map->kernel, widths);
	vector_for_each(module, &map->modules)
		put_region(out, map, module, widths);
}

/* Those of unknown address are comments, so that the rest can be read as --proc-sections. */
static void put_sections(struct buffer *out, const struct kernel_region *module,
			 struct widths widths)
{
	size_t unknown = 0;

	vector_for_each(section, &module->layout->sections) {
		if (!section->size || !section->source)
			continue;
		buffer_put_safe_padded(out, module->name, -widths.name);
		buffer_putc(out, ' ');
		buffer_put_safe_padded(out, section->name, -widths.section);
		put_address(out, section->addr, true, widths);
		buffer_printf(out, " %#10" PRIx64 " %s\n", section->size,
			      address_source_name(section->source));
	}
	vector_for_each(section, &module->layout->sections) {
		if (!section->size || section->source)
			continue;
		if (!unknown++) {
			buffer_puts(out, "# unknown in ");
			buffer_put_safe(out, module->name);
			buffer_putc(out, ':');
		}
		buffer_putc(out, ' ');
		buffer_put_safe(out, section->name);
	}
	buffer_puts(out, unknown ? "\n" : "");
}

void put_map_sections(struct buffer *out, const struct kernel_map *map)
{
	struct widths widths = measure(map);

	vector_for_each(module, &map->modules) {
		if (module->layout) {
			put_sections(out, module, widths);
			continue;
		}
		buffer_puts(out, "# unknown in ");
		buffer_put_safe(out, module->name);
		buffer_printf(out, ": all, for want of an %s\n",
			      module->image ? "address" : "image");
	}
	if (!map->modules.count)
		buffer_puts(out, "# no module is known\n");
}

static void json_known_address(struct json *json, const char *key, uint64_t addr, bool is_known)
{
	if (is_known)
		json_address(json, key, addr);
	else
		json_null(json, key);
}

static void json_time(struct json *json, const char *key, struct time_span time)
{
	if (time.from >= time.until || time.until == UINT64_MAX)
		return;
	json_begin_object(json, key);
	json_uint(json, "first_ns", time.from);
	json_uint(json, "last_ns", time.until - 1);
	json_end_object(json);
}

static void json_sections(struct json *json, const struct module_layout *layout)
{
	json_begin_array(json, "sections");
	for (size_t i = 0; layout && i < layout->sections.count; i++) {
		const struct module_section *section = &layout->sections.items[i];

		if (!section->size)
			continue;
		json_begin_object(json, NULL);
		json_string(json, "name", section->name);
		json_known_address(json, "address", section->addr, section->source);
		json_uint(json, "size", section->size);
		json_bool(json, "code", module_section_is_code(section));
		json_string(json, "source", address_source_name(section->source));
		json_end_object(json);
	}
	json_end_array(json);
}

static void json_region(struct json *json, const struct kernel_map *map,
			const struct kernel_region *region)
{
	const struct build_id *id = kernel_region_build_id(region);

	json_string(json, "name", region->name);
	json_known_address(json, "start", region->start, region->source);
	json_known_address(json, "end", region->end, region->source);
	json_string(json, "source", address_source_name(region->source));
	json_string(json, "build_id", id ? build_id_text(id).hex : NULL);
	json_string(json, "image", image_path(map, region));
	json_string(json, "checked",
		    region->image ? verification_name(region->verification) : NULL);
	json_string(json, "evidence", region->evidence);
	json_time(json, "holds", region->time);
	json_time(json, "init_holds", region->init_time);
}

void put_map_json(struct buffer *out, const struct kernel_map *map, bool with_sections)
{
	struct json json = json_begin_document(out, with_sections ? 4 : 2);

	json_bool(&json, "restricted", map->is_restricted);
	json_begin_object(&json, "kernel");
	json_known_address(&json, "slide", map->slide, map->has_slide);
	json_region(&json, map, &map->kernel);
	json_end_object(&json);
	json_begin_array(&json, "modules");
	vector_for_each(module, &map->modules) {
		json_begin_object(&json, NULL);
		json_region(&json, map, module);
		if (with_sections)
			json_sections(&json, module->layout);
		json_end_object(&json);
	}
	json_end_array(&json);
	json_end_object(&json);
}
