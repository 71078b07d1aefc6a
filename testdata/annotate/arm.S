#include "common.inc"
	.syntax unified
	.arch armv7-a

	.arm
function work
1:	bl outside
	entry __mcount_loc, .long 1b
	movw r0, :lower16:counters+8
	movt r0, :upper16:counters+8
	ldr r1, 6f
2:	subs r2, r2, #1
	bne 2b
3:	nop
	entry __jump_table, .long 3b, 5f, counters
	blt work.cold + 8
inner_label:
	popeq {r4, pc}
	bx lr
6:	.word .Lgreeting
5:	b next
	end work
function next
	bx lr
	end next

	.thumb
function thumb_work
	push {r4, lr}
	cbz r0, 2f
	tbb [pc, r0]
1:	.byte (3f - 1b) / 2, (2f - 1b) / 2
3:	it eq
	addeq r0, #1
	bl outside
	ldr r0, 4f
2:	pop {r4, pc}
	.balign 4
4:	.word counters
	end thumb_work

	.arm
cold work.cold
	mov r0, #1
	mov r3, #2
	b inner_label
	end work.cold
