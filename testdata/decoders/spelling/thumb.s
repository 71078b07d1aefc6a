	.syntax unified
	.arch armv7-a
	.thumb
	.fpu neon
start:
	push {r4, lr}
	push.w {r4, r9, lr}
	ldr r3, [r3]
	str r4, [sp]
	movs r6, #32
	negs r0, r0
	muls r6, r6
	ldmia r2!, {r4, r5}
	adr r7, end
	ldr r0, end
	ldr.w r1, end
	and r0, ip, #14
	mov.w r0, #-1
	rsb r0, r9, #0
	lsrs.w fp, r3, #2
	ldrb r2, [r0, #-1]
	mul r9, sl, r2
	svc #0
	cbz r0, end
	itete cs
	movcs r0, #1
	addcc.w r1, r1, #4096
	ldrcs r2, [r0]
	bxcc lr
	adds r0, #1
	it eq
	beq.w start
	bcc start
	bcs.w start
	b.w start
	adds r0, #2
	b start
	bl start
	tbb [pc, r0]
	vpush {d8-d9}
	pop.w {r4, r9, pc}
	.balign 4
end:
	bx lr
