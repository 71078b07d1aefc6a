/* The kernel's symbols as the text of /proc/kallsyms, or as JSON. There is at least one. */
#pragma once

#include "analyzer/kernel/space/kernel_map.h"
#include "formats/io/output.h"

must_check struct pp_error *put_kallsyms_text(struct output *output, const kernel_symbols *symbols);
must_check struct pp_error *put_kallsyms_json(struct output *output, const kernel_symbols *symbols);
