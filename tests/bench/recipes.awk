# usage: awk -v make=KIND -v size=N -f recipes.awk
# Prints the recipe of one benchmark input. The kernel has FUNCTIONS functions of 64 bytes.

# awk's own generator differs from one awk to the next.
function random(limit) {
	seed = seed * 48271 % 2147483647
	return seed % limit
}

function in_function(number) { return "text+" (number * 64 + 5 + number % 4 * 8) }

# Leaves the section's line open.
function start_kernel_image() {
	print "elf machine=x86_64\nlet text=0xffffffff81000000\nbuild_id id=" KERNEL_ID
	printf "section addr=text size=%d fill=0x90", FUNCTIONS * 64
}

# A call comes before each address in the stacks, or the samples would contradict the image.
function kernel_image(    i) {
	start_kernel_image()
	printf " data="
	for (i = 0; i < FUNCTIONS * 8; i++)
		printf "909090ffd0909090"
	print "\nsymbol name=_text type=notype value=text"
	for (i = 0; i < FUNCTIONS; i++)
		print "symbol name=kernel_function_" i " size=64 value=text+" i * 64
}

function capture_start() {
	print "let text=0xffffffff81000000 modules=0xffffffffa0000000"
	print "header arch=x86_64 release=6.1.0 cpus=4\nbuild_id id=" KERNEL_ID
	if (make == "switches") {
		print "feature bit=1 data=@formats\ndefault period=1 sample=identifier,ip,tid,time,cpu,period,raw"
		print "event name=sched:sched_switch type=2 config=1\nevent name=sched:sched_wakeup type=2 config=3"
	} else {
		print "event sample=ip,tid,time,cpu,period,callchain"
	}
	print "mmap time=0 pid=-1 start=text len=" FUNCTIONS * 64 " pgoff=text path=[kernel.kallsyms]_text"
	print "comm time=0 pid=1 name=init"
}

# Each of four CPUs goes round 250 tasks. Every other one sleeps, and is woken just before its turn.
function switches(    i, cpu, turn, from, to, time) {
	for (i = 1000; i < 2000; i++)
		print "comm time=0 pid=" i " name=task" i
	for (i = 0; i < size; i++) {
		cpu = int(i / 500) % 4
		turn = int(i / 2000) * 500 + i % 500
		from = 1000 + cpu * 250 + turn % 250
		to = 1000 + cpu * 250 + (turn + 1) % 250
		time = "sample mode=kernel ip=text+5 pid=" from " cpu=" cpu " time=1000000000+" turn "0000+"
		if (to % 2)
			print time random(5000) " event=1 raw_words=3,0,0," to
		print time 5000 + cpu " raw_words=1,0,0," from ",120," from % 2 ",0,0," to ",120"
		if (i % 2000 == 1999)
			print "round"
	}
}

# Stacks grow from one another, as real ones do, and the early ones are the hottest.
function samples(    stacks, depth, i, parent, cpu, stack) {
	for (i = 0; i < 40000; i++) {
		do
			parent = i > 20 ? int(i / 2) + random(int(i / 2)) : -1
		while (depth[parent] > 24)
		depth[i] = depth[parent] + 1
		stacks[i] = "," in_function(random(14000)) stacks[parent]
	}
	for (i = 2; i < 10; i++)
		print "comm time=0 pid=" i " name=task" i
	for (i = 0; i < size; i++) {
		cpu = int(i / 500) % 4
		stack = random(1 + random(40000))
		printf "sample pid=%d cpu=%d time=1000000000+%d000+%d chain=kernel%s\n", 2 + stack % 8, cpu,
			int(i / 2000) * 500 + i % 500, cpu, stacks[stack]
		if (i % 2000 == 1999)
			print "round"
	}
}

function processes(    i) {
	for (i = 0; i < 50; i++)
		print "mmap2 pid=1 start=0x" i + 1 "0000 len=0x1000 path=/lib/lib" i
	for (i = 2; i < size + 2; i++) {
		print "fork ppid=1 pid=" i "\nsample chain=user,0x10010 pid=" i "\ncomm exec name=cc pid=" i
		print "mmap2 start=" i "000 len=1000 path=/bin/cc pid=" i
		print "sample chain=user," i "016 pid=" i "\nexit ppid=1 pid=" i
	}
}

function jit(    i) {
	for (i = 1; i <= size; i++) {
		print "mmap2 start=" 1 + random(size) "000 len=1500 path=//anon"
		if (i % 4 == 0)
			print "sample chain=user," 1 + random(size) "016"
	}
}

function module_id(number) { return sprintf("%08x%032d", number, 1) }

function module_image() {
	print "elf machine=x86_64 type=rel\nbuild_id id=" module_id(size)
	print "section size=256 fill=0x90\nsymbol name=work_" size " size=256"
	print "section name=.modinfo strings=name=m" size
}

function modules(    i) {
	for (i = 1; i <= size; i++) {
		print "build_id path=/lib/modules/6.1.0/m" i ".ko id=" module_id(i)
		print "mmap time=0 pid=-1 start=modules+" i * 8192 " len=4096 path=/lib/modules/6.1.0/m" i ".ko"
	}
	for (i = 1; i <= size; i++)
		print "sample repeat=10 ip=modules+" i * 8192 + 16
}

function stacks_of(count, depth, choices,    i, level) {
	for (i = 0; i < count; i++) {
		printf "sample chain=kernel"
		for (level = 0; level < depth; level++)
			printf ",%s", in_function(random(choices))
		print ""
	}
}

# Every other instruction is a short jump over the next few.
function long_function_image(    i) {
	start_kernel_image()
	printf " data="
	for (i = 0; i < size / 2; i++)
		printf "74%02x31c0", random(20) * 2
	print "\nsymbol name=_text type=notype value=text\nsymbol name=long value=text size=" size * 2 + 64
}

# Wakeups, switches and allocations on four CPUs, with a kallsyms as long as a distribution's.
function ftrace(    i, head, task) {
	print "option id=5 text=\"Linux bench 6.1.0 x86_64\"\nlet text=0xffffffff81000000"
	print "format system=sched name=sched_waking fields=\"char comm[16],int pid,int prio,int target_cpu\"" \
		" print=\"`comm=%s pid=%d prio=%d target_cpu=%03d`, REC->comm, REC->pid, REC->prio, REC->target_cpu\""
	print "format system=sched name=sched_switch fields=\"char prev_comm[16],int prev_pid,int prev_prio,long prev_state," \
		"char next_comm[16],int next_pid,int next_prio\" print=\"`prev_comm=%s prev_pid=%d prev_prio=%d prev_state=%s" \
		" ==> next_comm=%s next_pid=%d next_prio=%d`, REC->prev_comm, REC->prev_pid, REC->prev_prio, REC->prev_state" \
		" ? __print_flags(REC->prev_state, `|`, { 1, `S` }, { 2, `D` }) : `R`, REC->next_comm, REC->next_pid, REC->next_prio\""
	print "format system=kmem name=kmalloc fields=\"unsigned long call_site,const void * ptr,unsigned long bytes_req\"" \
		" print=\"`call_site=%pS ptr=%p bytes_req=%zu`, (void *)REC->call_site, REC->ptr, REC->bytes_req\""
	print "symbol name=_stext at=text"
	for (i = 1; i < 4 * FUNCTIONS; i++)
		print "symbol name=a_function_of_the_kernel_" i, "at=text+" i * 64
	print "symbol name=_etext at=text+" i * 64
	for (i = 1; i <= 100; i++)
		print "task tid=" i, "name=task" i
	for (i = 0; i < size; i++) {
		task = 1 + random(100)
		head = "cpu=" random(4) " after=" random(5000) " tid=" task
		if (i % 3 == 0)
			print "sched_waking", head, "comm=task" task, "pid=" task, "prio=120 target_cpu=" random(4)
		else if (i % 3 == 1)
			print "sched_switch", head, "prev_comm=task" task, "prev_pid=" task, "prev_prio=120 prev_state=" random(3), "next_comm=swapper next_prio=120"
		else
			print "kmalloc", head, "call_site=" in_function(1 + random(500) * 97), "ptr=0xffff888000000000+" random(1000000) * 64, "bytes_req=" random(4096)
	}
}

BEGIN {
	FUNCTIONS = 50000
	KERNEL_ID = "0123456789012345678901234567890123456789"
	seed = 1
	if (make == "vmlinux") {
		kernel_image()
	} else if (make == "module") {
		module_image()
	} else if (make == "long_function_image") {
		long_function_image()
	} else if (make == "ftrace") {
		ftrace()
	} else {
		capture_start()
		if (make == "samples") samples()
		if (make == "processes") processes()
		if (make == "jit") jit()
		if (make == "switches") switches()
		if (make == "modules") modules()
		if (make == "deep") stacks_of(2000, size, FUNCTIONS)
		if (make == "distinct") stacks_of(size, 6, 200)
		for (i = 0; make == "long_function" && i < size; i += 3)
			print "sample ip=text+" i * 2
	}
}
