.include "macros.s"

function in_module
.Lmodule_site:	call __fentry__
.Lmodule_body:	test %edi, %edi
.Lmodule_branch: js in_module.cold
.Lmodule_next:	inc %eax
.Lmodule_rejoin: ret
end in_module

.section .text.unlikely, "ax"
function in_module.cold
		jmp .Lmodule_rejoin
end in_module.cold

.section __mcount_loc, "a"
	.quad .Lmodule_site

.section .modinfo, "a"
	.asciz "name=demo"
