start:
	push %ebp
	mov %esp,%ebp
	inc %eax
	dec %edi
	mov %eax,0x8
	mov %gs:0x14,%eax
	mov 0xc0001000,%ebx
	mov %es:(%edi),%ecx
	mov 2(%bx,%si),%ax
	.byte 0x8d,0xb4,0x26,0,0,0,0
	and $-16,%esp
	pusha
	popf
	les (%eax),%ebx
	vpxor %xmm1,%xmm2,%xmm3
	vpaddd 64(%eax),%zmm1,%zmm2
	rep movsl
	call start
	call *%gs:0x10
	jmp *0x1000(,%eax,4)
	jecxz start
	lgdtl (%eax)
	iret
	ret
