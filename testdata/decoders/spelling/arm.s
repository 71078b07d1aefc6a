	.syntax unified
	.arch armv8-a
	.fpu crypto-neon-fp-armv8
start:
	push {r4, r9, sl, lr}
	ldr r7, [r9, #64]
	ldr r0, start
	adr lr, start
	movw r8, #65452
	subs r3, r8, #0xc0000000
	add ip, pc, #0, 12
	addcs r0, r0, #16
	strbcc r1, [r0], #-1
	lsr r5, r5, #20
	ldrd r4, r5, [r3]
	ldrexd r2, r3, [r1]
	strexd lr, r2, r3, [ip]
	ldrex ip, [r3]
	stmia ip!, {r4, r5}
	ldmfd sp!, {r4}
	stmdb r8, {sp, lr}^
	mrc p15, 0, r9, c13, c0, 4
	mcrr p15, 4, r7, r8, c14
	msr cpsr_c, r9
	vmrs APSR_nzcv, fpscr
	vldmia r0!, {d0-d15}
	vcmp.f64 d0, #0
	aese.8 q0, q1
	svc #0
	bcs start
	bl start
	bxcc lr
	pop {r4, pc}
	vld1.8 {d18-d19}, [r4 :128]!
