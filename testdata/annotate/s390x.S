#include "common.inc"

function work
1:	jgnop 1b
	entry __mcount_loc, .quad 1b
	brasl %r14, outside@PLT
	larl %r2, .Lgreeting
	lgrl %r3, counters+8
2:	aghi %r3, -1
	cgijne %r3, 0, 2b
3:	jgnop 3b
	entry __jump_table, .long 3b - ., 5f - ., 0, 0
	jgl work.cold + 8
inner_label:
4:	nopr
	nopr
	entry .altinstructions, .long 4b - ., 7f - .
	entry .altinstructions, .byte 0, 49, 4
	brctg %r4, 5f
	br %r14
5:	jg next
	end work
function next
	br %r14
	end next

cold work.cold
	lghi %r2, 1
	lghi %r4, 2
	jg 2b
	end work.cold

	.section .altinstr_replacement, "ax"
7:	lghi %r1, 0
