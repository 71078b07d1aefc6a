#include "common.inc"

function work
1:	call outside
	entry __mcount_loc, .quad 1b
	lea .Lgreeting(%rip), %rdi
	movl $7, counters+8(%rip)
2:	dec %esi
	jne 2b
3:	xchg %ax, %ax
	entry __jump_table, .long 3b - ., 5f - ., 0, 0
	js work.cold + 8
inner_label:
4:	lfence
	entry .altinstructions, .long 4b - ., 7f - .
	entry .altinstructions, .byte 0, 0, 3, 3
	je 6f + 1
6:	lock incl (%rdi)
	call *%rax
	jb next
	jmp __x86_return_thunk
5:	jmp next
	end work
function next
	ret
	end next
#ifdef LINKED
function __x86_return_thunk
	ret
	end __x86_return_thunk
#endif

cold work.cold
	mov $1, %eax
	xor %rdx, %rdx
	jmp 2b
	end work.cold

	.section .altinstr_replacement, "ax"
7:	mfence
