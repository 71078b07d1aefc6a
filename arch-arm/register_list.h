/* Lists of vector registers, in both ARM architectures. */
#pragma once

#include "formats/target/spelling.h"

/* "{d0, d1, d2}" becomes "{d0-d2}", if it has at least @fewest registers and skips none. */
void shorten_register_list(struct spelling *spelling, size_t index, unsigned int fewest);
