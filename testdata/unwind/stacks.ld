/* Keeps code and data at the same addresses and file offsets, whichever tables are there. */
PHDRS { all PT_LOAD; note PT_NOTE; }
SECTIONS {
	. = 0x10000200;
	.note.gnu.build-id : { *(.note.gnu.build-id) } :all :note
	.text : { *(.text*) } :all
	.rodata : { *(.rodata*) }
	/* Apart from the code, which an emulator would translate again after each write. */
	. = ALIGN(4096);
	.data : { *(.data*) *(.bss*) }
	.got : { *(.got*) *(.toc) }
	.eh_frame_hdr : { *(.eh_frame_hdr) }
	.eh_frame : { *(.eh_frame) }
	.ARM.extab : { *(.ARM.extab*) }
	.ARM.exidx : { *(.ARM.exidx*) }
	/DISCARD/ : { *(.comment) *(.note.gnu.property) }
}
