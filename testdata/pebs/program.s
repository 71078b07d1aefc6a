.include "macros.s"

function outer
.Louter:	push %rbx
.Lsecond:	mov $3, %ebx
.Lloop:		add $1, %eax
.Ldecrement:	dec %ebx
.Lback_edge:	jne .Lloop
.Lcall:		call leaf
.Lreturned:	mov $39, %eax
.Lsyscall:	syscall
.Lafter_syscall: xor %ecx, %ecx
.Lrepeat:	rep movsb
.Ljump:		jmp .Lexit
.Lpadding:	nopl (%rax)
.Lafter_padding: inc %eax
.Lexit:		pop %rbx
		ret
end outer

/* Its first byte follows an instruction that falls through. */
function before_leaf
.Lbefore_leaf:	inc %eax
end before_leaf

function leaf
.Lleaf:		inc %eax
.Lleaf_return:	ret
end leaf

function recursive
.Lrecursive:	dec %edi
.Lrecursive_call: call recursive
.Lrecursive_returned: ret
end recursive

/* Read backward, the end of the constant is a call. */
function ambiguous
.Lambiguous:	movabs $0xe8000000, %rax
.Lafter_ambiguous: ret
end ambiguous

function long_block
.Llong:		.fill 2047, 2, 0xc0ff
.Llong_last:	inc %eax
.Lpage_away:	inc %eax
.Lpast_page:	ret
end long_block

function relative_switch
.Lswitch:	lea .Lrelative_table(%rip), %rdx
.Lswitch_load:	movslq (%rdx,%rdi,4), %rax
		add %rdx, %rax
		jmp *%rax
.Lcase_0:	inc %eax
.Lrelative_case: ret
end relative_switch

function absolute_switch
		jmp *.Labsolute_table(,%rdi,8)
.Lfirst_case:	inc %eax
.Lwithin_case:	inc %eax
.Labsolute_case: ret
end absolute_switch

function computed_jump
		lea .Lunrolled(%rip), %rax
		lea (%rax,%rdi,2), %rax
		jmp *%rax
.Lunrolled:	inc %ecx
.Lcomputed:	inc %ecx
		ret
end computed_jump

/* The constant is a number that happens to lie inside another function. */
function lucky_constant
.Llucky:	mov $.Lambiguous + 1, %ecx
.Lafter_lucky:	jmp *%rax
end lucky_constant

function warm
		js warm.cold
		inc %eax
.Lfrom_cold:	inc %eax
.Lfrom_neighbour: ret
end warm

function neighbour
		jmp .Lfrom_neighbour
end neighbour

function warm.cold
		jmp .Lfrom_cold
end warm.cold

function with_data
		inc %eax
.Lbefore_data:	ret
		.byte 0x06
end with_data

function catcher
		.cfi_startproc
		.cfi_lsda 0x1b, .Lexception_table
		call leaf
.Lcleanup:	inc %eax
.Lbefore_pad:	inc %eax
.Llanding_pad:	ret
		.cfi_endproc
end catcher

		inc %eax
.Lunnamed:	ret

.section .gcc_except_table, "a"
.Lexception_table:
	.byte 0xff, 0xff, 1, 4
	.uleb128 0, 5, .Llanding_pad - catcher, 0

.section .rodata
.balign 8
.Labsolute_table: .quad .Lfirst_case, .Labsolute_case
.Lrelative_table: .long .Lcase_0 - .Lrelative_table, .Lrelative_case - .Lrelative_table
