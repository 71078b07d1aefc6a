ENTRY(start_kernel)
SECTIONS
{
	. = LINK_ADDRESS;
	.text : {
		_stext = .;
		*(.text.unlikely)
		*(.text)
		. = ALIGN(16);
		__noinstr_text_start = .;
		*(.noinstr.text)
		__noinstr_text_end = .;
		_etext = .;
	}
	.rodata : { *(.rodata .rodata.*) }
	.notes : { *(.note.gnu.build-id) }
	.data : ALIGN(256) {
		*(.data .data.rel*)
		. = ALIGN(8);
		__start___jump_table = .;
		*(__jump_table)
		__stop___jump_table = .;
		. = ALIGN(8);
		__start_mcount_loc = .;
		*(__mcount_loc __patchable_function_entries)
		__stop_mcount_loc = .;
		__start_kprobe_blacklist = .;
		*(_kprobe_blacklist)
		__stop_kprobe_blacklist = .;
	}
	.data..percpu : { *(.data..percpu) }
	.got : ALIGN(256) { *(.got .toc) }
	.init.text : ALIGN(256) { *(.init.text) }
	.bss : ALIGN(256) { *(.bss) }
	/DISCARD/ : { *(.comment .eh_frame .ARM.exidx* .note.GNU-stack .note.gnu.property) }
}
