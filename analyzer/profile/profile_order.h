/* The order of a profile's rows, by content. Both suit qsort(). */
#pragma once

int compare_rows(const void *left, const void *right);
int compare_branches(const void *left, const void *right);
