/* A label that starts with .L names a place for the tests, and is no symbol to postperf. */
.macro function name
	.type \name, @function
\name:
.endm

.macro end name
	.size \name, . - \name
.endm
