/* Text inside XML or HTML. */
#pragma once

#include "formats/base/buffer.h"

/* As buffer_put_safe(), and fit for an element's content or a quoted attribute. */
void markup_put_text(struct buffer *out, const char *text);
