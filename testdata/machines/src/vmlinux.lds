ENTRY(start_kernel)
SECTIONS
{
	. = LINK_ADDRESS;
	.text : { _text = .; _stext = .; *(.text .text.*) . = ALIGN(16); _etext = .; }
	.rodata : { *(.rodata .rodata.*) }
	.notes : { *(.note.gnu.build-id) }
	. = ALIGN(256);
	.data : { _sdata = .; *(.data .data.*) }
	.got : ALIGN(256) { *(.got .toc) _edata = .; }
	. = ALIGN(256);
	.init.text : { __init_begin = .; _sinittext = .; *(.init.text) _einittext = .; }
	.bss : ALIGN(256) { __init_end = .; *(.bss .bss.*) _end = .; }
	/DISCARD/ : { *(.comment .eh_frame .ARM.exidx* .note.GNU-stack .note.gnu.property) }
}
