/* Each source is assembled twice: as a module, and with LINKED as a whole kernel. */
	.macro function name
	.globl \name
	.type \name, %function
\name:
	.endm

	.macro end name
	.size \name, . - \name
	.endm

	.macro cold name
	.section .text.unlikely, "ax"
	.type \name, %function
\name:
	.endm

	.macro entry section, fields:vararg
	.pushsection \section, "a"
	\fields
	.popsection
	.endm

	.data
	.balign 8
	.type counters, %object
counters:
	.zero 32
	end counters

	.section .rodata.str, "a"
	.balign 8
.Lgreeting:
	.asciz "hello\n"

#ifdef LINKED
	.text
function outside
	.zero 16
	end outside
#endif
	.text
