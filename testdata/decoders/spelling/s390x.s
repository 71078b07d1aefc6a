start:
	stmg %r6,%r15,48(%r15)
	lay %r15,-160(%r15)
	lg %r1,264(%r2,%r3)
	lghi %r2,-22
	llilf %r1,4294967295
	mvi 16(%r2),255
	tmll %r1,32768
	sllg %r1,%r2,12
	larl %r1,start
	lgrl %r2,start
	brasl %r14,start
	brctg %r1,start
	basr %r14,%r1
	locgre %r1,%r2
	adbr %f0,%f2
	csg %r1,%r2,0(%r3)
