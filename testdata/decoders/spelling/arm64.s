start:
	stp x29, x30, [sp, #-48]!
	ldr x0, [x19, #1592]
	ldr w25, [x22], #-24
	add x23, x28, #0
	add x0, x1, #1, lsl #12
	and w0, w0, #1
	tst x0, #0xfffffffffffff000
	mov w0, #0x80007fff
	movk x3, #0, lsl #16
	ubfx x0, x0, #4, #12
	ccmp x18, #0, #13, pl
	csel w2, w1, w4, hs
	cset w1, lo
	mov v0.s[1], w2
	movi v0.4s, #0
	mrs x0, tpidr_el1
	svc #0
	brk #0x800
	tbnz w0, #14, start
	cbz x1, start
	bl start
	adr x0, start
	ldr x1, start
	ret
	ld1 {v0.16b-v3.16b}, [x0], #64
	st1 {v0.4s, v1.4s}, [x0]
