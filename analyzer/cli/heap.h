#pragma once

/* Sets malloc up for a short run that touches tens of megabytes. Comes before any thread starts. */
void heap_prepare(void);
