#include "common.inc"

function work
1:	nop
	nop
	entry __patchable_function_entries, .quad 1b
	adrp x19, counters
	bl outside
	ldr x1, [x19, :lo12:counters+8]
	adrp x0, .Lgreeting
	add x0, x0, :lo12:.Lgreeting
2:	subs x1, x1, #1
	b.ne 2b
3:	nop
	entry __jump_table, .long 3b - ., 5f - ., 0, 0
	cbz x0, 4f
	tbz w0, #3, work.cold + 8
inner_label:
4:	dmb ish
	entry .altinstructions, .long 4b - ., next - .
	entry .altinstructions, .byte 0, 0, 4, 4
	tbz w2, #0, 5f
	ldr w0, 6f
	ret
6:	.word 0xd503201f
5:	b next
	end work
function next
	ret
	end next

cold work.cold
	mov x0, #1
	mov x2, #2
	b 2b
	end work.cold
