#include "common.inc"

function work
1:	call outside
	entry __mcount_loc, .long 1b
	movl $.Lgreeting, counters+8
2:	dec %esi
	jne 2b
3:	xchg %ax, %ax
	entry __jump_table, .long 3b - ., 5f - ., 0
	js work.cold + 8
inner_label:
	jmp *counters
	ret
5:	jmp next
	end work
function next
	ret
	end next

cold work.cold
	mov $1, %eax
	add $1, %edx
	jmp 2b
	end work.cold
