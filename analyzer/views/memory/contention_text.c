/* The two tables of c2c report: the lines, and the sites in each. */
#include <inttypes.h>

#include "analyzer/report/report.h"
#include "analyzer/views/memory/contention_view.h"

#define MOST_COLUMNS 32
#define RULE_WIDTH 70

struct row {
	const struct contention *contention;
	const struct contention_style *style;
	size_t index; /* of the line */
	const struct contended_line *line;
	const struct access_site *site; /* NULL in the table of lines */
	const struct access_tally *tally;
};

struct column;

typedef void cell_writer(struct buffer *out, const struct row *row, const struct column *column);

struct column {
	const char *above; /* one that starts with a dash goes on over the next columns */
	const char *heading;
	size_t width; /* the least */
	cell_writer *put; /* NULL leaves it blank */
	access_kinds kinds;
	bool is_text; /* its cells are on the left */
};

struct table {
	struct column columns[MOST_COLUMNS];
	size_t count;
	struct buffer cell;
};

static void put_index(struct buffer *out, const struct row *row, const struct column *column)
{
	(void)column;
	buffer_put_decimal(out, row->index, 0, ' ');
}

static void put_address(struct buffer *out, const struct row *row, const struct column *column)
{
	(void)column;
	buffer_printf(out, "0x%" PRIx64, row->site ? row->site->offset : row->line->addr);
}

static void put_code_address(struct buffer *out, const struct row *row, const struct column *column)
{
	(void)column;
	buffer_printf(out, "0x%" PRIx64, row->site->ip);
}

/* As in "0-2,5", one number at a time. @before and @after are its neighbours, or itself. */
static void put_listed(struct buffer *out, uint32_t before, uint32_t number, uint32_t after)
{
	if (before + 1 != number)
		buffer_printf(out, "%s%" PRIu32, before == number ? "" : ",", number);
	else if (after != number + 1)
		buffer_printf(out, "-%" PRIu32, number);
}

static void put_memory_nodes(struct buffer *out, const struct row *row, const struct column *column)
{
	const uint32_t *nodes = row->tally->memory_nodes.items;
	size_t count = row->tally->memory_nodes.count;

	(void)column;
	buffer_puts(out, count ? "" : "N/A");
	for (size_t i = 0; i < count; i++)
		put_listed(out, nodes[i - (i > 0)], nodes[i], nodes[i + (i + 1 < count)]);
}

static void put_physical_count(struct buffer *out, const struct row *row,
			       const struct column *column)
{
	(void)column;
	buffer_put_decimal(out, row->tally->physical_count, 0, ' ');
}

static void put_count(struct buffer *out, const struct row *row, const struct column *column)
{
	buffer_put_decimal(out, access_sum(&row->tally->counts, column->kinds), 0, ' ');
}

/* A line's share is of the capture, and a site's is of its line. */
static void put_share(struct buffer *out, const struct row *row, const struct column *column)
{
	const struct access_counts *whole =
		row->site ? &row->line->tally.counts : &row->contention->all;

	buffer_printf(out, "%.2f%%",
		      percent_of(access_sum(&row->tally->counts, column->kinds),
				 access_sum(whole, column->kinds)));
}

static void put_latency(struct buffer *out, const struct row *row, const struct column *column)
{
	const struct access_site *site = row->site;

	buffer_put_decimal(out,
			   mean_latency(column->kinds == row->contention->remote ? site->remote :
					column->kinds == row->contention->local	 ? site->local :
										   site->other),
			   0, ' ');
}

static void put_pid(struct buffer *out, const struct row *row, const struct column *column)
{
	(void)column;
	buffer_printf(out, "%" PRId32, row->site->task->pid);
}

static void put_thread(struct buffer *out, const struct row *row, const struct column *column)
{
	(void)column;
	buffer_printf(out, "%7" PRId32 ":%s", row->site->task->tid, row->site->task->comm);
}

static void put_cpu_count(struct buffer *out, const struct row *row, const struct column *column)
{
	(void)column;
	buffer_put_decimal(out, row->site->cpus.count, 0, ' ');
}

static void put_symbol(struct buffer *out, const struct row *row, const struct column *column)
{
	(void)column;
	buffer_printf(out, "[%c] ", frame_mode_letter(row->site->frame));
	scope_put_name(out, site_scope(row->contention, row->site), 16);
}

static void put_object(struct buffer *out, const struct row *row, const struct column *column)
{
	(void)column;
	buffer_puts(out, row->site->object ? row->site->object->short_name : "[unknown]");
}

static void put_source(struct buffer *out, const struct row *row, const struct column *column)
{
	(void)column;
	buffer_puts(out, site_scope(row->contention, row->site)->source_line);
}

static void put_variable(struct buffer *out, const struct row *row, const struct column *column)
{
	const struct data_name *name = &row->tally->name;

	(void)column;
	if (name->variable && row->site)
		buffer_puts(out, name->variable->path);
	else if (name->variable)
		data_name_put(out, name);
}

static void put_node_share(struct buffer *out, uint64_t part, uint64_t whole)
{
	if (whole)
		buffer_printf(out, " %5.1f%%", percent_of(part, whole));
	else
		buffer_printf(out, " %6s", "n/a");
}

static void put_node(struct buffer *out, const struct row *row, const struct cpu_use *cpus,
		     size_t count)
{
	struct cpu_use sum = { 0 };

	if (cpus->node == NO_NODE)
		buffer_puts(out, " ?");
	else
		buffer_printf(out, "%2" PRIu32, cpus->node);
	if (!row->style->node_detail)
		return;
	buffer_putc(out, '{');
	for (size_t i = 0; i < count; i++) {
		sum.transfers += cpus[i].transfers;
		sum.stores += cpus[i].stores;
		if (row->style->node_detail > 1)
			put_listed(out, cpus[i - (i > 0)].cpu, cpus[i].cpu,
				   cpus[i + (i + 1 < count)].cpu);
	}
	if (row->style->node_detail == 1) {
		buffer_printf(out, "%2zu", count);
		put_node_share(out, sum.transfers,
			       access_sum(&row->tally->counts, row->contention->measured));
		put_node_share(out, sum.stores, row->tally->counts.of[COUNT_STORES]);
	}
	buffer_putc(out, '}');
}

static void put_cpu_nodes(struct buffer *out, const struct row *row, const struct column *column)
{
	const struct cpu_use *cpus = row->site->cpus.items;

	(void)column;
	for (size_t first = 0, end = 0; first < row->site->cpus.count; first = end) {
		while (end < row->site->cpus.count && cpus[end].node == cpus[first].node)
			end++;
		buffer_puts(out, first ? " " : "");
		put_node(out, row, cpus + first, end - first);
	}
}

static void add_columns(struct table *table, const struct column *columns, size_t count)
{
	memcpy(table->columns + table->count, columns, count * sizeof(*columns));
	table->count += count;
}

#define ADD(table, ...)                                              \
	add_columns((table), (const struct column[]){ __VA_ARGS__ }, \
		    sizeof((const struct column[]){ __VA_ARGS__ }) / sizeof(struct column))

static bool names_variables(const struct contention *contention)
{
	for (size_t i = 0; i < contention->shown_count; i++) {
		if (contention->lines.items[i]->tally.name.variable)
			return true;
	}
	return false;
}

/* clang-format off */
static void choose_line_columns(struct table *table, const struct contention *contention)
{
	static const char *const measures[] = { "Tot", "Lcl", "Rmt", "Peer" };
	access_kinds local = contention->local, remote = contention->remote;
	bool by_peers = contention->options.measure == BY_PEER_SNOOPS;

	ADD(table,
	    { "", "Index", 5, put_index },
	    { "----------- Cacheline ----------", "Address", 18, put_address },
	    { "", "Node", 4, put_memory_nodes },
	    { "", "PA cnt", 6, put_physical_count },
	    { measures[contention->options.measure], by_peers ? "Snoop" : "Hitm", 7, put_share, contention->measured },
	    { by_peers ? "------- Load Peer -------" : "------- Load Hitm -------", "Total", 7, put_count, local | remote },
	    { "", by_peers ? "Local" : "LclHitm", 7, put_count, local },
	    { "", by_peers ? "Remote" : "RmtHitm", 7, put_count, remote },
	    { "Total", "records", 7, put_count, BIT(COUNT_RECORDS) },
	    { "Total", "Loads", 7, put_count, BIT(COUNT_LOADS) },
	    { "Total", "Stores", 7, put_count, BIT(COUNT_STORES) },
	    { "--------- Stores --------", "L1Hit", 7, put_count, BIT(COUNT_STORE_L1_HITS) },
	    { "", "L1Miss", 7, put_count, BIT(COUNT_STORE_L1_MISSES) },
	    { "", "N/A", 7, put_count, BIT(COUNT_STORES_WITHOUT_LEVEL) },
	    { "----- Core Load Hit -----", "FB", 7, put_count, BIT(COUNT_FILL_BUFFER) },
	    { "", "L1", 7, put_count, BIT(COUNT_L1) },
	    { "", "L2", 7, put_count, BIT(COUNT_L2) },
	    { "- LLC Load Hit --", "LclHit", 8, put_count, BIT(COUNT_LAST_CACHE) },
	    { "", "LclHitm", 7, put_count, BIT(COUNT_LOCAL_HITM) },
	    { "- RMT Load Hit --", "RmtHit", 8, put_count, BIT(COUNT_REMOTE_CACHE) },
	    { "", "RmtHitm", 7, put_count, BIT(COUNT_REMOTE_HITM) },
	    { "--- Load Dram ----", "Lcl", 8, put_count, BIT(COUNT_LOCAL_RAM) },
	    { "", "Rmt", 8, put_count, BIT(COUNT_REMOTE_RAM) });
	if (names_variables(contention))
		ADD(table, { "", "Data Symbol", 11, put_variable, .is_text = true });
}

static void choose_site_columns(struct table *table, const struct contention *contention,
				const struct contention_style *style)
{
	access_kinds local = contention->local, remote = contention->remote;
	bool by_peers = contention->options.measure == BY_PEER_SNOOPS;
	unsigned int keys = contention->options.site_keys;

	ADD(table,
	    { "", "Num", 5 },
	    { by_peers ? "-- Peer Snoop --" : "----- HITM -----", by_peers ? "Rmt" : "RmtHitm", 7, put_share, remote },
	    { "", by_peers ? "Lcl" : "LclHitm", 7, put_share, local },
	    { "------- Store Refs ------", "L1 Hit", 7, put_share, BIT(COUNT_STORE_L1_HITS) },
	    { "", "L1 Miss", 7, put_share, BIT(COUNT_STORE_L1_MISSES) },
	    { "", "N/A", 7, put_share, BIT(COUNT_STORES_WITHOUT_LEVEL) },
	    { "--------- Data address ---------", "Offset", 18, put_address },
	    { "", "Node", 4, put_memory_nodes },
	    { "", "PA cnt", 6, put_physical_count });
	if (keys & SITE_BY_PID)
		ADD(table, { "", "Pid", 7, put_pid });
	if (keys & SITE_BY_TID)
		ADD(table, { "", "Tid", 3, put_thread, .is_text = true });
	if (keys & SITE_BY_CODE)
		ADD(table, { "", "Code address", 18, put_code_address });
	ADD(table,
	    { "---------- cycles ----------", by_peers ? "rmt peer" : "rmt hitm", 8, put_latency, remote },
	    { "", by_peers ? "lcl peer" : "lcl hitm", 8, put_latency, local },
	    { "", "load", 8, put_latency },
	    { "Total", "records", 7, put_count, BIT(COUNT_RECORDS) },
	    { "cpu", "cnt", 8, put_cpu_count });
	if (keys & SITE_BY_CODE)
		ADD(table, { "", "Symbol", 6, put_symbol, .is_text = true });
	if (keys & (SITE_BY_CODE | SITE_BY_IMAGE))
		ADD(table, { "Shared", "Object", 16, put_object, .is_text = true });
	if ((keys & SITE_BY_CODE) && contention->options.with_sources)
		ADD(table, { "", "Source:Line", 11, put_source, .is_text = true });
	if (names_variables(contention))
		ADD(table, { "", "Data Symbol", 11, put_variable, .is_text = true });
	ADD(table, { "", !style->node_detail ? "Node" : style->node_detail > 1 ? "Node{cpu list}" :
			 by_peers ? "Node{cpus %peers %stores}" : "Node{cpus %hitms %stores}",
		     4, put_cpu_nodes, .is_text = true });
}
/* clang-format on */

static const char *cell_text(struct table *table, const struct column *column,
			     const struct row *row)
{
	table->cell.size = 0;
	if (column->put)
		column->put(&table->cell, row, column);
	return buffer_string(&table->cell);
}

/* Nothing follows the last column, so it need not be as wide as its cells. */
static void make_room(struct table *table, const struct row *row)
{
	for (size_t i = 0; i + 1 < table->count; i++) {
		struct column *column = &table->columns[i];
		size_t width = safe_text_width(cell_text(table, column, row));

		column->width = MAX(column->width, width);
	}
}

static void put_headings(struct buffer *out, const struct table *table)
{
	size_t start;

	buffer_puts(out, "#\n# ");
	start = out->size;
	for (size_t i = 0; i < table->count; start += table->columns[i++].width + 2) {
		const struct column *column = &table->columns[i];
		size_t at = column->above[0] == '-' ? start :
						      start + column->width - strlen(column->above);

		if (!out->failed && at >= out->size) {
			buffer_fill(out, ' ', at - out->size);
			buffer_puts(out, column->above);
		}
	}
	for (size_t i = 0; i < table->count; i++) {
		buffer_puts(out, i ? "  " : "\n# ");
		buffer_put_safe_padded(out, table->columns[i].heading,
				       (int)table->columns[i].width);
	}
	for (size_t i = 0; i < table->count; i++) {
		buffer_puts(out, i ? "  " : "\n# ");
		buffer_fill(out, '.', table->columns[i].width);
	}
	buffer_puts(out, "\n#\n");
}

static struct pp_error *put_row(struct output *output, struct table *table, const struct row *row)
{
	for (size_t i = 0; i < table->count; i++) {
		const struct column *column = &table->columns[i];
		int width = (int)column->width;

		if (column->is_text)
			width = i + 1 < table->count ? -width : 0;
		buffer_puts(&output->text, "  ");
		buffer_put_safe_padded(&output->text, cell_text(table, column, row), width);
	}
	buffer_putc(&output->text, '\n');
	return buffer_check(&table->cell) ?: output_drain(output);
}

static struct row line_row(struct row row, size_t index)
{
	row.index = index;
	row.line = row.contention->lines.items[index];
	row.tally = &row.line->tally;
	return row;
}

/* False for one that only read what its own caches had, unless all are wanted. */
static bool enter_site(struct row *row, const struct access_site *site)
{
	row->site = site;
	row->tally = &site->tally;
	return row->contention->options.keeps_all ||
	       access_sum(&site->tally.counts, row->contention->measured | BIT(COUNT_STORES));
}

static struct pp_error *put_lines(struct output *output, struct table *table, struct row blank)
{
	size_t count = blank.contention->shown_count;

	choose_line_columns(table, blank.contention);
	for (size_t i = 0; i < count; i++)
		make_room(table, (const struct row[]){ line_row(blank, i) });
	put_headings(&output->text, table);
	for (size_t i = 0; i < count; i++)
		TRY(put_row(output, table, (const struct row[]){ line_row(blank, i) }));
	return NULL;
}

/* The line's own counts stand above its sites' shares of them. */
static void put_line_title(struct buffer *out, const struct table *table, const struct row *row)
{
	buffer_puts(out, "  ");
	buffer_fill(out, '-', RULE_WIDTH);
	buffer_printf(out, "\n  %5zu", row->index);
	for (const struct column *column = table->columns + 1; column->put == put_share; column++)
		buffer_printf(out, "  %7" PRIu64, access_sum(&row->tally->counts, column->kinds));
	buffer_printf(out, "  %#18" PRIx64 "\n  ", row->line->addr);
	buffer_fill(out, '-', RULE_WIDTH);
	buffer_putc(out, '\n');
}

static struct pp_error *put_sites(struct output *output, struct table *table, struct row blank)
{
	size_t count = blank.contention->shown_count;

	choose_site_columns(table, blank.contention, blank.style);
	for (size_t i = 0; i < count; i++) {
		struct row row = line_row(blank, i);

		vector_for_each(site, &row.line->sites) {
			if (enter_site(&row, *site))
				make_room(table, &row);
		}
	}
	if (count)
		put_headings(&output->text, table);
	else
		buffer_puts(&output->text, "#\n");
	for (size_t i = 0; i < count; i++) {
		struct row row = line_row(blank, i);

		put_line_title(&output->text, table, &row);
		vector_for_each(site, &row.line->sites) {
			if (enter_site(&row, *site))
				TRY(put_row(output, table, &row));
		}
		buffer_putc(&output->text, '\n');
	}
	return NULL;
}

static void table_deinit(struct table *table)
{
	buffer_deinit(&table->cell);
}

struct pp_error *put_contention_text(struct output *output, const struct capture *capture,
				     const struct contention *contention,
				     const struct contention_style *style)
{
	cleanup(table_deinit) struct table lines = { 0 };
	cleanup(table_deinit) struct table sites = { 0 };
	const struct row blank = { contention, style };
	struct buffer *out = &output->text;

	put_contention_totals(out, contention);
	put_contention_details(out, capture, contention);
	if (style->has_only_totals)
		return NULL;
	buffer_putc(out, '\n');
	put_banner(out, "           Shared Data Cache Line Table");
	TRY(put_lines(output, &lines, blank));
	buffer_putc(out, '\n');
	put_banner(out, "      Shared Cache Line Distribution Pareto");
	return put_sites(output, &sites, blank);
}
