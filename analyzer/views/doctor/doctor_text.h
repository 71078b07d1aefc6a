/* What doctor found, as text or JSON. */
#pragma once

#include "analyzer/doctor/diagnosis.h"

void put_diagnosis_text(struct buffer *out, const struct diagnosis *diagnosis);
void put_diagnosis_json(struct buffer *out, const struct diagnosis *diagnosis);
