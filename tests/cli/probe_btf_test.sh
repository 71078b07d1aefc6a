# shellcheck shell=sh disable=SC2016 # $params and the like are for postperf
# Probes with BTF or a saved kallsyms alone, and casts. The places are those in the compilers' DWARF.

bare=testdata/btf/bare dwarf=testdata/btf/dwarf

# usage: fetches OPTIONS SPEC ARGUMENTS
fetches() {
	# shellcheck disable=SC2086 # the options are words
	run postperf probe $1 -D "$2"
	expect_equal "$3" "$(cut -s -d ' ' -f 3- "$T/out")"
}

# usage: refuses OPTIONS SPEC TEXT...
refuses() {
	# shellcheck disable=SC2086
	run_status 1 postperf probe $1 -D "$2"
	expect_empty "$T/out"
	shift 2
	err_has "$@"
}

test_btf_fetches_as_dwarf_does() {
	for arch in x86_64 i386 arm64 arm s390x ppc64le; do
		for kind in $dwarf $bare; do
			run postperf probe -m "$kind/$arch.ko" -D 'many $params' -D 'pairs $params' \
				-D 'small_* $params' -D 'large_result $params' -D 'variadic $params' \
				-D 'submit request->state request->label theirs->path:string' \
				-D 'submit%return $retval'
			mv "$T/out" "$T/${kind##*/}"
		done
		expect_same "$T/dwarf" "$T/bare"
	done
}

test_parameters_follow_the_calling_convention() {
	fetches "-m $bare/x86_64.ko" 'many f g tenth' 'f=%r9:s64 g=+8(%sp):s64 tenth=+32(%sp):s16'
	fetches "-m $bare/s390x.ko" 'many e f tenth' 'e=%r6:s64 f=+160(%r15):s64 tenth=+198(%r15):s16'
	fetches "-m $bare/arm.ko" 'pairs second:u32 third fourth' 'second=%r2:u32 third=+0(%sp):s32 fourth=+8(%sp):s64'
	fetches "-m $bare/i386.ko" 'variadic first' 'first=+4($stack):s32'
	fetches "-m $bare/s390x.ko" 'small_result first' 'first=%r3:s32'
	fetches "-m $bare/arm64.ko" 'large_result first' 'first=%x0:s64'
	fetches "-m $bare/s390x.ko" 'submit request->state' 'state=+4(%r2):b9@20/32'
}

test_parameter_in_doubt_is_refused() {
	fetches "-m $bare/x86_64.ko" 'large_record before' 'before=%di:s32'
	refuses "-m $bare/x86_64.ko" 'large_record after' 'comes after whole, which is passed by value'
	refuses "-m $bare/x86_64.ko" 'packed_record after' 'passed by value'
	refuses "-m $bare/i386.ko" 'exported first' asmlinkage
	refuses "-m $bare/arm64.ko" 'pairs+4 first' "only at the function's entry"
	refuses "-k $bare/vmlinux" 'scaled amount' scaled.constprop.0 'may have moved'
	refuses "-k $bare/vmlinux" 'show state' 'several functions or clones called show'
	refuses "-k $bare/vmlinux" 'sync_super resaon' 'did you mean reason?'
	refuses "-k $bare/vmlinux" 'sync_super counter' '@counter:TYPE'
	refuses "-k $bare/vmlinux" 'start_kernel%return $retval' 'returns void'
}

test_index_that_may_mean_a_row_is_refused() {
	fetches "-m $dwarf/x86_64.ko" 'submit request->grid[1][2]' 'grid=+16(%di):s16'
	refuses "-m $bare/x86_64.ko" 'submit request->grid[1]' 'may be an item or a row'
	refuses "-m $bare/x86_64.ko" 'submit request->grid[0][2]' 'may be an item or a row'
	fetches "-m $bare/x86_64.ko" 'submit ((short *)request->grid)[5]' 'grid=+16(%di):s16'
}

test_type_units_of_a_module_are_read() {
	[ "$(uname -m)" = x86_64 ] || skip 'needs a compiler for x86-64'
	for version in 4 5; do
		gcc -O2 -gdwarf-$version -fdebug-types-section -c -xc - -o "$T/units.ko" <<-EOF
			struct owner { long pad; int id; };
			struct item { struct owner *owner; struct owner own; };
			int look(struct item *item) { return item->owner->id; }
		EOF
		fetches "-m $T/units.ko" 'look a=item->owner->id b=item->own.id' 'a=+8(+0(%di)):s32 b=+16(%di):s32'
	done
}

test_variables_are_listed_and_unseen_copies_told_once() {
	run postperf probe -k $bare/vmlinux -V sync_super
	printf 'Available variables at sync_super\n\t@<sync_super+0>\n\t\tstruct super_block*\tsb\n\t\tchar*\treason\n' | expect_out
	run postperf probe -k $bare/vmlinux -m $bare/toyfs.ko -D sync_super -D toyfs_remount
	expect_one_message 'inlined copies cannot be seen without DWARF'
}

test_split_btf_needs_its_own_kernel() {
	fetches "-k $bare/vmlinux --images $bare/toyfs.ko" 'toyfs_remount sb->flags options' \
		'flags=+0(%di):s64 options=%si:s32'
	refuses "-m $bare/toyfs.ko" 'toyfs_remount sb' "builds on the kernel's"
}

test_casts() {
	for kind in $dwarf $bare; do
		both="-k $kind/vmlinux -m $kind/toyfs.ko"
		fetches "$both" 'toyfs_remount ((struct toyfs_info *)sb->s_fs_info)->s_mount_opt' 's_mount_opt=+8(+8(%di)):x32'
		fetches "$both" 'sync_super opt=((const struct toyfs_info*) sb->s_fs_info)->s_mount_opt:u16' 'opt=+8(+8(%di)):u16'
		fetches "$both" 'sync_super ((struct toyfs_info *)sb->scratch)->s_mount_opt' 's_mount_opt=+32(%di):x32'
		fetches "$both" 'sync_super ((struct super_block *)%di)->flags ((int **)reason)[1][2]' 'flags=+0(%di):s64 reason=+8(+8(%si)):s32'
		fetches "$both" 'sync_super sb->mount->users' 'users=+4(+16(%di)):s32'
		refuses "$both" 'sync_super sb->s_fs_info->blocks' '((struct NAME *)POINTER)->blocks'
		refuses "$both" 'toyfs_remount (long)options' wider
		refuses "$both" 'toyfs_remount ((struct state *)sb)->small' 'several different types'
		refuses "$both" 'sync_super ((super_block *)sb)->flags' 'write struct super_block'
		refuses "-k $kind/vmlinux" 'sync_super ((struct toyfs_info *)sb)->blocks' 'give that with -m'
	done
	fetches "-k $dwarf/vmlinux" 'sync_super ((struct state *)sb)->small' 'small=+0(%di):s32'
	fetches "-m $bare/s390x.ko" 'many (unsigned short)f (int)a' 'f=+166(%r15):x16 a=%r2:s32'
	run_status 2 postperf probe -k $bare/vmlinux -D 'sync_super ((struct mount *)sb->id'
	err_has 'a cast is written'
}

test_user_pointer_gets_a_hint() {
	for kind in $dwarf $bare; do
		fetches "-m $kind/s390x.ko" 'submit name' 'name=%r4:x64'
		err_has 'name is a __user pointer; add :ustring'
		fetches "-m $kind/s390x.ko" 'submit theirs->id name:string' 'id=+u0(%r3):s32 name=+u0(%r4):string'
		fetches "-k $kind/vmlinux" 'sync_super reason:string' 'reason=+0(%si):string'
		err_has 'if reason is a __user pointer' :ustring
		fetches "-k $kind/vmlinux" 'sync_super sb->scratch:string' 'scratch=+24(%di):string'
		err_lacks ustring
	done
}

test_saved_kallsyms_alone_gives_each_copy() {
	cat >"$T/kallsyms" <<-EOF
		ffffffff81000000 T _stext
		ffffffff81000010 T entry_SYSCALL_64
		ffffffff81000020 t work
		ffffffff81000040 t work.isra.0
		ffffffff81000060 t work.cold
		ffffffff81000080 t work
		ffffffff810000a0 T listed
		ffffffff810000c0 T __noinstr_text_start
		ffffffff810000c0 T early
		ffffffff810000e0 T __noinstr_text_end
		ffffffff81000100 T _etext
		ffffffff82000000 D init_task
		ffffffff82000100 d _kbl_addr_listed
		ffffffffc0000000 t work	[toyfs]
		ffffffffc0001000 t work	[bpf]
	EOF
	run postperf probe --kallsyms "$T/kallsyms" -D work
	expect_equal '_stext+32 work.isra.0+0 _stext+128 toyfs:work+0' "$(cut -d ' ' -f 2 "$T/out" | paste -sd ' ')"
	err_has 'not checked: notrace functions, jump labels'
	fetches "--kallsyms $T/kallsyms" 'toyfs:work $arg2 @init_task' 'arg1=%si arg2=@init_task'
	fetches "--kallsyms $T/kallsyms --arch arm64" 'toyfs:work $arg2' 'arg1=%x1'
	refuses "--kallsyms $T/kallsyms" early noinstr
	refuses "--kallsyms $T/kallsyms" listed blacklist
	refuses "--kallsyms $T/kallsyms" entry_SYSCALL_64+3 'not known to start an instruction'
	refuses "--kallsyms $T/kallsyms" 'toyfs:work sb' 'neither DWARF nor BTF'
	grep -v entry_ "$T/kallsyms" >"$T/other"
	run_status 2 postperf probe --kallsyms "$T/other" -D work
	err_has --arch
}
