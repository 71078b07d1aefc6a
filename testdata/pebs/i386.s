.include "macros.s"

function plain
.Li386_first:	inc %eax
.Li386_second:	ret
end plain

function through_got
		add 0x100(%ebx,%eax,4), %ebx
		jmp *%ebx
		inc %eax
.Li386_case:	ret
end through_got
