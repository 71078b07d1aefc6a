/*
 * Names anonymous code from the program whose text would lie there, if the samples bear that out.
 * A loader for huge pages copies the text and maps the copy in its place. But a JIT may also use
 * the addresses of a library that was unloaded, and the capture shows both alike.
 */
#pragma once

#include "analyzer/session/analysis.h"

/* After the programs' check is set up, and before the first walk. */
must_check struct pp_error *moved_text_settle(struct analysis *analysis);
