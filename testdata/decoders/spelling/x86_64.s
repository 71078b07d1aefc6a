start:
	mov %rax,%rbx
	movl $1,8(%rsp)
	movq $-1,%rax
	movabs $0x1122334455667788,%r9
	cmpb $0xff,(%rdi)
	and $-16,%rsp
	or $-1,%eax
	lea (%rax,%rbx),%ecx
	lea 0(,%rdx,8),%rsi
	lea start(%rip),%rdi
	mov %gs:0x28,%rax
	mov -8(%r13,%r12,4),%r8w
	mov (%eax),%ecx
	movzbl 1(%rdi),%eax
	movslq %edi,%rdi
	shr %eax
	shll %cl,(%rdi)
	sar $63,%rdx
	imul $-3,%esi,%edi
	cmovl %rsi,%rax
	sete %al
	bts $5,%eax
	lock incl (%rdi)
	lock cmpxchg %rdx,(%rsi)
	xchg %eax,%ecx
	xchg %ax,%ax
	pause
	push $-1
	pop %r15
	rep movsb
	rep stosq
	repz cmpsb
	repnz scasb
	lodsl
	in (%dx),%al
	out %al,$0x80
	nopl 0(%rax,%rax)
	.byte 0x66,0x66,0x2e,0x0f,0x1f,0x84,0,0,0,0,0
	call start
	jne start
	jmp start
	loop .
	xbegin start
	call *8(%rax)
	notrack jmp *%rax
	bnd jmp *start(%rip)
	repz ret
	ret $8
	iretq
	int $0x80
	syscall
	ud2
	leave
	movq %rax,%xmm0
	movdqu (%rsi),%xmm1
	pshufd $0xff,%xmm1,%xmm2
	cvtsi2sdl (%rax),%xmm0
	vpxor %ymm1,%ymm2,%ymm3
	vzeroupper
	crc32b (%rdi),%eax
	rorx $2,%eax,%ebx
	fldt 8(%rsp)
	fmul %st(1),%st
	fsubp %st,%st(1)
	fxch %st(1)
	mov %db7,%rax
	mov %cr3,%rdi
	jbe,pn .
