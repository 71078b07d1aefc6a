#include "common.inc"
	.option norelax

function work
1:	.rept 4
	c.nop
	.endr
	entry __patchable_function_entries, .quad 1b
7:	auipc s1, %pcrel_hi(counters + 8)
	call outside
	ld a1, %pcrel_lo(7b)(s1)
	lla a0, .Lgreeting
2:	addi a1, a1, -1
	bnez a1, 2b
	.option push
	.option norvc
3:	nop
	entry __jump_table, .long 3b - ., 5f - ., 0, 0
4:	nop
	nop
8:	entry .alternative, .long 4b - ., next - .
	entry .alternative, .half 0, 8b - 4b, 0, 0
	.option pop
	beqz a0, 5f
	jump work.cold + 8, t1
inner_label:
	jalr a5
	ret
6:	.word 0x0100000f
5:	tail next
	end work
function next
	ret
	.fill 3, 2, 1
	end next

cold work.cold
	li a0, 100
	li a2, 200
	jump 2b, t1
	end work.cold
