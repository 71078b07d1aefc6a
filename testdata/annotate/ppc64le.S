#include "common.inc"
	.abiversion 2

function work
	addis 2, 12, (.TOC. - work)@ha
	addi 2, 2, (.TOC. - work)@l
	.localentry work, . - work
1:	bl outside
	nop
	entry __mcount_loc, .quad 1b
	addis 9, 2, counters+8@toc@ha
	ld 3, counters+8@toc@l(9)
2:	addic. 3, 3, -1
	bne 2b
3:	nop
	entry __jump_table, .long 3b - ., 5f - ., 0, 0
	b work.cold + 8
inner_label:
4:	sync
	entry __lwsync_fixup, .quad 4b - .
	beqlr
	bctr
6:	.long 5f - 6b, 2b - 6b
5:	b next
	end work
function next
	blr
	end next

cold work.cold
	li 3, 1
	li 4, 2
	b 2b
	end work.cold
