/* Turns C++, Rust and OCaml names back into what their authors wrote. Safe in any thread. */
#pragma once

#include "formats/base/buffer.h"

/*
 * Appends @symbol as perf prints it: without parameters, clone suffixes or Rust's hash, but with
 * any "@plt" or "@VERSION". False, with @out as it was, if @symbol is not mangled, is malformed or
 * expands beyond reason, or needs libiberty and the build has none. The text is as untrusted as
 * @symbol.
 */
bool demangle(struct buffer *out, const char *symbol);
