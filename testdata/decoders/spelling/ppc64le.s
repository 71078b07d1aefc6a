start:
	stdu 1,-112(1)
	ld 9,24(13)
	lwz 3,-4(31)
	ori 2,2,65535
	andi. 9,3,4096
	cmpld 7,3,4
	cmplwi 3,40000
	rldimi 3,4,32,0
	srawi 3,3,31
	extsw 3,3
	lwsync
	stdcx. 9,0,3
	nop
	fadd 1,2,3
	lvx 0,0,3
	lxvd2x 32,0,3
	xsadddp 12,32,34
	xxlxor 63,1,32
