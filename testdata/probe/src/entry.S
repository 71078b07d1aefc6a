/* Functions that no DWARF describes. */
	.text
	.balign 16
__pfx_copy_page:
	.fill 16
	.globl copy_page
	.type copy_page, %function
copy_page:
#if defined(__x86_64__)
1:	call __fentry__
	.pushsection __mcount_loc, "a"
	.quad 1b
	.popsection
#elif defined(__aarch64__)
1:	nop
	nop
	.pushsection __mcount_loc, "a"
	.quad 1b
	.popsection
#endif
#if defined(__arm__)
	bx lr
#elif defined(__s390x__)
	br %r14
#elif defined(__powerpc__)
	blr
#else
	ret
#endif
	.size copy_page, . - copy_page

#ifdef __x86_64__
	.globl __fentry__
__fentry__:
	ret
#endif
