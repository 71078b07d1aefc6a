ENTRY(start_kernel)
SECTIONS
{
	. = LINK_ADDRESS;
	.text : { _text = .; *(.text .text.*) _etext = .; }
	.rodata : { *(.rodata .rodata.*) }
	.notes : { *(.note.gnu.build-id) }
	.init.text : { *(.init.text) }
	.data : ALIGN(256) { *(.data) }
	.bss : { *(.bss) }
	/* As on x86 before Linux 6.15. */
	.data..percpu 0 : { __per_cpu_start = .; *(.data..percpu) }
	/DISCARD/ : { *(.comment .eh_frame .note.GNU-stack .note.gnu.property) }
}
