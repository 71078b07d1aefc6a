.include "macros.s"

.globl _text
_text:
function traced
.Lftrace_site:	call __fentry__
.Lafter_ftrace:	push %rbx
.Lswitch_off:	.byte 0x66, 0x90
.Lafter_switch:	inc %eax
.Lswitch_target: inc %eax
.Lalternative:	.fill 4, 1, 0x90
.Lafter_alternative: mov (%rdi), %eax
.Lafter_load:	inc %eax
.Lfixup:	pop %rbx
.Lretpoline:	call __x86_indirect_thunk_rax
.Lafter_retpoline: inc %eax
.Lthunk_jump:	.byte 0xe9
		.long __x86_return_thunk - . - 4
end traced

function __fentry__
		ret
end __fentry__

function __x86_indirect_thunk_rax
		jmp *%rax
end __x86_indirect_thunk_rax

function __x86_return_thunk
.Lreturn_thunk:	ret
end __x86_return_thunk

function kernel_caller
.Lkernel_caller: call traced
.Lkernel_returned: ret
end kernel_caller
.globl _etext
_etext:

.section .altinstr_replacement, "ax"
.Lreplacement:	lfence
		nop

.section .altinstructions, "a"
	.long .Lalternative - ., .Lreplacement - .
	.short 0
	.byte 4, 4

.section __mcount_loc, "a"
	.quad .Lftrace_site

.section __jump_table, "a"
	.long .Lswitch_off - ., .Lswitch_target - .
	.quad 0

.section __ex_table, "a"
	.long .Lafter_alternative - ., .Lfixup - ., 0

.section .retpoline_sites, "a"
	.long .Lretpoline - .

.section .return_sites, "a"
	.long .Lthunk_jump - .
